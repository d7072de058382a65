// `doctor --report`: the machine and the findings as Markdown, for a bug tracker.
#pragma once

#include "diagnosis/finding.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// With the home folder, the user, the host and credentials masked. `release` is cudaenv's own.
std::string bug_report(const SystemSnapshot& snapshot, const Findings& findings, std::string_view release);

} // namespace cudaenv::doctor
