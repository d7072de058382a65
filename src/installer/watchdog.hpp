// conda and NVIDIA's installer can work for minutes without a word, so their silence says nothing.
#pragma once

#include "util/process.hpp"

namespace cudaenv {

/// As `run`, for one program at a time. Ends it and throws if it and its children have hardly computed, read
/// or written for ten minutes, or have run for 24 times as long. `name` is for that error.
Outcome run_watched(const Process& process, const std::string& name);

} // namespace cudaenv
