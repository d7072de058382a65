#include "doctor/diagnose.hpp"

#include "doctor/checks.hpp"

namespace cudaenv::doctor {

Findings diagnose(const SystemSnapshot& snapshot) {
  Findings all;
  // Causes before their effects, from the driver up.
  for (const auto check :
       {check_driver_library, check_driver_age, check_gpus, check_selection, check_variables, check_lost,
        check_process, check_packages, check_sonames, check_symbols, check_cudnn, check_copies, check_damage,
        check_loader_cache, check_build, check_xla, check_compiler}) {
    check(snapshot, all);
  }
  std::ranges::stable_sort(all, {}, &Finding::severity);
  // Several processes can run into one fault.
  Findings findings;
  for (Finding& finding : all) {
    const auto same = [&](const Finding& other) {
      return other.id == finding.id && other.summary == finding.summary;
    };
    if (std::ranges::none_of(findings, same)) {
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

} // namespace cudaenv::doctor
