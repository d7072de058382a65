// The fix for a tool that a package needs while it runs.
#pragma once

#include "diagnosis/finding.hpp"
#include "doctor/jit_search.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// One search of one package that ended badly.
struct JitProblem {
  InstalledJitPackage installed;
  const JitSearch* search = nullptr;
  SearchResult result;
  JitFault fault = JitFault::missing;
  Version cuda; ///< of the tool that was found
  Gpu gpu;      ///< empty on a machine with none
  Severity severity = Severity::note;
};

Fix cure_jit_problem(const SystemSnapshot& snapshot, const JitScene& scene, const JitProblem& problem);

} // namespace cudaenv::doctor
