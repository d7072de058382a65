// Modules, conda, a venv and a job's scheduler change the same variables as a switch. What they do to an
// entry that was set aside, or with a value that equals ours, cannot be seen in the variables. It has to be
// inferred from their coming and going.
#pragma once

#include "activate/record.hpp"

namespace cudaenv {

/// Our modulefiles set this to the root of their tree.
constexpr const char* k_module_variable = "__CUDAENV_MODULE";

/// Corrects the record for what came or went since it was written, so that an undo neither takes another
/// tool's entries away nor brings back those of one that has left. Returns whether anything did.
bool follow_other_tools(Record& record, const Environment& environment);

/// Notes in a finished record which tools are there now.
void note_other_tools(Record& record, const Environment& environment);

} // namespace cudaenv
