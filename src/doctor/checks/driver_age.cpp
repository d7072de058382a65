// The driver is too old: for the toolkit, or for a program's or framework's own CUDA.
#include "compat/toolkits.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"
#include "model/names.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// A compat library lifts the driver to its own version. Whether it may is another check's business.
Version driver_for(const Picture& picture, const Subject& subject) {
  const Library* const library = subject.loader.loaded(k_driver_soname);
  const Version named = library != nullptr ? version_in_name(library->real.filename().native()) : Version{};
  const bool is_compat = library != nullptr && contains_text(library->real.native(), "/compat/");
  return is_compat && !picture.driver.version.empty() ? std::max(named, picture.driver.version)
                                                      : picture.driver.version;
}

bool needs_jit(const Picture& picture, const Subject& subject) {
  const bool has_own = subject.framework && !subject.framework->targets.empty();
  const std::vector<Version> targets = has_own ? subject.framework->targets : gpu_targets(subject.cuda);
  return (has_own || !subject.cuda_is_floor) && std::ranges::any_of(picture.gpus, [&](const Gpu& gpu) {
           return gpu_fit(targets, gpu.capability) == GpuFit::by_ptx;
         });
}

} // namespace

void check_driver_age(const Picture& picture, Findings& findings) {
  for (const Subject& subject : picture.subjects) {
    const Version driver = driver_for(picture, subject);
    const DriverFit fit = driver_fit(subject.cuda, driver);
    if (fit == DriverFit::full || fit == DriverFit::unknown) {
      continue;
    }
    const bool is_toolkit = subject.kind == Subject::Kind::environment;
    const std::string user = is_toolkit
                                 ? "the toolkit, CUDA " + subject.cuda.text()
                                 : fmt::format("CUDA {}, which {} uses", subject.cuda.text(), subject.title);
    const DriverNeed need = *driver_need(subject.cuda);
    const auto ceiling = cuda_ceiling(driver);
    Finding finding{.evidence = {fmt::format("CUDA {} runs on driver {}, and has its PTX compiled from {} on",
                                             subject.cuda.text(), need.to_run.text(), need.in_full.text())},
                    .fix = is_toolkit && ceiling ? use_command(picture, *ceiling)
                                                 : install_driver_command(picture, need.in_full.major())};
    if (ceiling) {
      finding.evidence.push_back(
          fmt::format("driver {} supports CUDA up to {}", driver.text(), ceiling->text()));
    }
    if (fit == DriverFit::too_old) {
      finding.id = "driver-too-old";
      finding.severity = picture.is_bystander(subject) ? Severity::warning : Severity::error;
      finding.summary = fmt::format("driver {} cannot run {}{}", driver.text(), user,
                                    subject.framework ? ", so it falls back to the CPU or fails" : "");
    } else {
      finding.id = "driver-no-jit";
      // A framework ships machine code for the GPUs of its day, and has no use for the JIT on those.
      finding.severity = needs_jit(picture, subject)                                  ? Severity::error
                         : subject.framework || subject.kind == Subject::Kind::wheels ? Severity::note
                                                                                      : Severity::warning;
      finding.summary = fmt::format("driver {} runs {}, but cannot JIT-compile its PTX", driver.text(), user);
    }
    findings.push_back(std::move(finding));
  }
}

} // namespace cudaenv::doctor
