#pragma once

#include "doctor/snapshot.hpp"
#include "explain/scanner.hpp"

namespace cudaenv::explain {

/// A report with one finding for each cause in the log, checked against this machine. The snapshot is only
/// borrowed: it is as before when this returns.
Findings explain_sightings(const Sightings& sightings, doctor::SystemSnapshot& snapshot);

} // namespace cudaenv::explain
