// From a traced run to findings.
#pragma once

#include "diagnosis/finding.hpp"
#include "diagnosis/wording.hpp"
#include "doctor/trace/launch.hpp"
#include "registry/store.hpp"

namespace cudaenv::doctor {

struct RunDiagnosis {
  Findings findings;
  Audience audience;
};

/// Reports what the run met with, and not all that doctor would find on this machine.
RunDiagnosis diagnose_run(const Host& host, const Store& store, const TracedRun& run, Syntax syntax);

} // namespace cudaenv::doctor
