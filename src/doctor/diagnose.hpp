#pragma once

#include "diagnosis/finding.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// What every check finds, as it finds it.
Findings run_checks(const SystemSnapshot& snapshot);

/// Makes a report of findings: errors first, causes before consequences, each once, and with fixes that
/// agree.
Findings make_report(const SystemSnapshot& snapshot, Findings findings);

inline Findings diagnose(const SystemSnapshot& snapshot) {
  return make_report(snapshot, run_checks(snapshot));
}

} // namespace cudaenv::doctor
