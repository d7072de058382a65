// The driver is too old: for the toolkit, or for a program's or framework's own CUDA.
#include "catalog/file_names.hpp"
#include "catalog/toolkits.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// A compat library lifts the driver to its own version. Whether it may is another check's business.
Version driver_for(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const Library* const library = process.loader.loaded(k_driver_soname);
  const Version named = library != nullptr ? version_in_name(library->real.filename().native()) : Version{};
  const bool is_compat = library != nullptr && contains_text(library->real.native(), "/compat/");
  return is_compat && !snapshot.driver.version.empty() ? std::max(named, snapshot.driver.version)
                                                       : snapshot.driver.version;
}

bool needs_jit(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const bool has_own = process.framework && !process.framework->targets.empty();
  const std::vector<Version> targets = has_own ? process.framework->targets : gpu_targets(process.cuda);
  return (has_own || !process.cuda_is_floor) && std::ranges::any_of(snapshot.gpus, [&](const Gpu& gpu) {
           return gpu_fit(targets, gpu.capability) == GpuFit::by_ptx;
         });
}

} // namespace

void check_driver_age(const SystemSnapshot& snapshot, Findings& findings) {
  for (const SimulatedProcess& process : snapshot.processes) {
    const Version driver = driver_for(snapshot, process);
    const DriverFit fit = driver_fit(process.cuda, driver);
    if (fit == DriverFit::full || fit == DriverFit::unknown) {
      continue;
    }
    const bool is_toolkit = process.kind == SimulatedProcess::Kind::environment;
    const std::string user = is_toolkit
                                 ? "the toolkit, CUDA " + process.cuda.text()
                                 : fmt::format("CUDA {}, which {} uses", process.cuda.text(), process.title);
    const DriverNeed need = *driver_need(process.cuda);
    const auto ceiling = cuda_ceiling(driver);
    Finding finding{.evidence = {fmt::format("CUDA {} runs on driver {}, and has its PTX compiled from {} on",
                                             process.cuda.text(), need.to_run.text(), need.in_full.text())},
                    .fix = is_toolkit && ceiling ? use_command(snapshot, *ceiling)
                                                 : install_driver_command(snapshot, need.in_full.major())};
    if (ceiling) {
      finding.evidence.push_back(
          fmt::format("driver {} supports CUDA up to {}", driver.text(), ceiling->text()));
    }
    if (fit == DriverFit::too_old) {
      finding.id = "driver-too-old";
      finding.severity = snapshot.is_bystander(process) ? Severity::warning : Severity::error;
      finding.summary = fmt::format("driver {} cannot run {}{}", driver.text(), user,
                                    process.framework ? ", so it falls back to the CPU or fails" : "");
    } else {
      finding.id = "driver-no-jit";
      // A framework ships machine code for the GPUs of its day, and has no use for the JIT on those.
      const bool ships_code = process.framework || process.kind == SimulatedProcess::Kind::wheels;
      const Severity otherwise = ships_code ? Severity::note : Severity::warning;
      finding.severity = needs_jit(snapshot, process) ? Severity::error : otherwise;
      finding.summary = fmt::format("driver {} runs {}, but cannot JIT-compile its PTX", driver.text(), user);
    }
    findings.push_back(std::move(finding));
  }
}

} // namespace cudaenv::doctor
