// conda and NVIDIA's installer can work for minutes without a word, so their silence says nothing.
#pragma once

#include "util/process.hpp"

namespace cudaenv {

/// As `run`, but ends all our children and throws if together they have hardly computed, read
/// or written for ten minutes, or have run for 24 times as long. `name` is for that error.
Outcome run_watched(const Process& process, const std::string& name);

/// The same, and throws, after showing its last lines, unless it succeeds.
void run_to_success(const Process& process, const std::string& name);

} // namespace cudaenv
