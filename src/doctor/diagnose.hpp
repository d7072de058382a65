#pragma once

#include "doctor/finding.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// The findings of every check, errors first.
Findings diagnose(const SystemSnapshot& snapshot);

} // namespace cudaenv::doctor
