// Writes the report that `parse_report` reads. Any thread may call these.
#pragma once

#include "protocol/probe_report.hpp"

#include <functional>

namespace cudaenv {

/// Keeps stdout for the report alone, and arranges that a crash names the step that its thread was in.
void open_journal();

void note(const std::string& key, const Json& value);

/// Notes the step's start and end, and the NVIDIA libraries that it loaded. `work` returns what it did, or
/// throws a Failure or NotSupported. Returns false if it failed.
bool attempt(Step step, const std::function<std::string()>& work);

void skip(Step step, const std::string& reason);

/// Notes those of NVIDIA that were loaded since the last call. `attempt` does so after its work.
void note_new_libraries();

} // namespace cudaenv
