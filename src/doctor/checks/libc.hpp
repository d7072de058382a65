#pragma once

#include "doctor/checks.hpp"

namespace cudaenv::doctor {

/// The part of check_symbols for files that were built for a newer glibc or libstdc++. Returns the system's
/// libraries that it found too old.
std::vector<const Library*> check_libc(const SystemSnapshot& snapshot, const SimulatedProcess& process,
                                       Findings& findings);

} // namespace cudaenv::doctor
