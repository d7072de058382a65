#include "doctor/diagnose.hpp"

#include "diagnosis/consequences.hpp"
#include "doctor/checks.hpp"
#include "doctor/plan_facts.hpp"

namespace cudaenv::doctor {

Findings run_checks(const SystemSnapshot& snapshot) {
  Findings findings;
  for (const auto check : {check_driver_library,
                           check_cuda_start,
                           check_container,
                           check_driver_age,
                           check_gpus,
                           check_selection,
                           check_variables,
                           check_lost,
                           check_process,
                           check_packages,
                           check_extensions,
                           check_sonames,
                           check_symbols,
                           check_cudnn,
                           check_copies,
                           check_damage,
                           check_loader_cache,
                           check_build,
                           check_build_headers,
                           check_xla,
                           check_jit,
                           check_compiler,
                           check_notebook_kernels}) {
    check(snapshot, findings);
  }
  return findings;
}

Findings make_report(const SystemSnapshot& snapshot, Findings findings) {
  Findings report = one_for_each_cause(std::move(findings));
  make_fixes_agree(report, plan_facts(snapshot, report));
  return report;
}

} // namespace cudaenv::doctor
