// The driver is too old: for the toolkit, or for a program's or framework's own CUDA.
#include "catalog/file_names.hpp"
#include "catalog/match_options.hpp"
#include "doctor/checks.hpp"
#include "doctor/compat.hpp"
#include "doctor/libraries.hpp"
#include "doctor/package_advice.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// The user-space driver of a process.
struct UserDriver {
  std::string title;
  DriverFit fit = DriverFit::unknown;
  std::optional<Version> ceiling;
};

/// A compat library lifts the driver to its own version. Whether it may is another check's business.
UserDriver driver_for(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const Version& kernel = snapshot.driver.version;
  const auto lifted = [&](const Version& release) {
    return fmt::format("driver {} with compat library {}", kernel.text(), release.text());
  };
  if (kernel.empty() || !driver_need(process.cuda)) {
    return {};
  }
  if (const auto compat = compat_loaded_by(snapshot, process); compat && compat->library.driver > kernel) {
    const CompatLibrary& library = compat->library;
    return {lifted(library.driver), driver_fit(process.cuda, library), library.cuda};
  }
  // One that neither has a note nor is in the table is known by its folder alone.
  const Library* const library = process.loader.loaded(k_driver_soname);
  const bool is_compat = library != nullptr && contains_text(library->real.native(), "/compat/");
  const Version named = is_compat ? version_in_name(library->real.filename().native()) : Version{};
  const Version& version = std::max(named, kernel);
  return {version == kernel ? "driver " + kernel.text() : lifted(version), driver_fit(process.cuda, version),
          cuda_ceiling(version)};
}

/// A compat library is the fix where one would do more than `now`, unless the user has turned them off.
void offer_compat(const SystemSnapshot& snapshot, const SimulatedProcess& process, DriverFit now,
                  Finding& finding) {
  const auto [cure, fix] = advise_on_compat(snapshot, process.cuda);
  if (cure.must_fetch && cure.to_lift.empty()) {
    finding.evidence.emplace_back("a compat library runs newer CUDAs on this driver, and needs no root");
    finding.fix = fix;
  } else if (cure.in_use && cure.fit < now) {
    finding.evidence.push_back(fmt::format(
        "the compat library {} would help, but does not load in this environment", cure.in_use->name));
    finding.fix = fix;
  } else if (cure.outcome == DriverCure::Outcome::curable || cure.outcome == DriverCure::Outcome::incurable) {
    finding.evidence.push_back(describe(cure));
  }
}

/// Most people cannot change their driver, so that comes last.
Fix cure_for(const SystemSnapshot& snapshot, const SimulatedProcess& process,
             const std::optional<Version>& ceiling) {
  if (process.kind == SimulatedProcess::Kind::environment && ceiling) {
    std::vector<Version> older = known_toolkits();
    std::erase_if(older, [&](const Version& cuda) { return cuda > *ceiling; });
    return use_toolkit(*ceiling, {}, older);
  }
  if (process.kind == SimulatedProcess::Kind::wheels && ceiling) {
    if (Fix wheels = change_wheels(snapshot, process.cuda.major(), ceiling->major()); !wheels.empty()) {
      return wheels;
    }
  }
  // Where a framework takes any release of a major that the driver runs, its libraries are too new, not it.
  const bool is_to_blame = process.framework && (!process.build || process.build->tested || !ceiling ||
                                                 ceiling->major() < process.cuda.major());
  const Fix other_build = is_to_blame ? install_suitable_framework(snapshot, process) : Fix{};
  return other_build.empty() ? install_driver(snapshot, driver_need(process.cuda)->in_full.major())
                             : other_build;
}

bool needs_jit(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const bool has_own = process.lists_targets();
  const std::vector<Version> targets = has_own ? process.framework->targets : gpu_targets(process.cuda);
  return (has_own || !process.cuda_is_floor) && std::ranges::any_of(snapshot.gpus, [&](const Gpu& gpu) {
           return gpu_fit(targets, gpu.capability) == GpuFit::by_ptx;
         });
}

} // namespace

void check_driver_age(const SystemSnapshot& snapshot, Findings& findings) {
  const bool wheels_are_toolkit =
      snapshot.has_selection() && snapshot.selection && snapshot.selection->is_wheels;
  std::vector<Version> reported;
  for (const SimulatedProcess& process : snapshot.processes) {
    const auto [driver, fit, ceiling] = driver_for(snapshot, process);
    if (fit == DriverFit::full || fit == DriverFit::unknown) {
      continue;
    }
    const bool is_toolkit = process.kind == SimulatedProcess::Kind::environment;
    if (is_toolkit && contains(reported, process.cuda)) {
      continue; // a framework or the wheels have the same finding
    }
    const std::string user = is_toolkit
                                 ? "the toolkit, CUDA " + process.cuda.text()
                                 : fmt::format("CUDA {}, which {} uses", process.cuda.text(), process.title);
    const DriverNeed need = *driver_need(process.cuda);
    Finding finding{
        .evidence = {fmt::format("CUDA {} needs driver {} to run, and driver {} to compile its PTX",
                                 process.cuda.text(), need.to_run.text(), need.in_full.text())},
        .fix = cure_for(snapshot, process, ceiling)};
    if (process.framework) {
      finding.about = {process.framework->package};
    }
    if (ceiling) {
      finding.evidence.push_back(fmt::format("{} supports CUDA up to {}", driver, ceiling->text()));
    }
    offer_compat(snapshot, process, fit, finding);
    if (is_toolkit && finding.fix.toolkits.empty()) {
      finding.fix.mended_toolkit = process.cuda;
    }
    if (fit == DriverFit::too_old) {
      finding.cause = Cause::driver_too_old;
      finding.severity = snapshot.is_bystander(process) ? Severity::warning : Severity::error;
      finding.summary = fmt::format("{} cannot run {}{}", driver, user,
                                    process.framework ? ", so it falls back to the CPU or fails" : "");
    } else {
      finding.cause = Cause::driver_no_jit;
      // A framework ships machine code for the GPUs of its day, and has no use for the JIT on those.
      const bool ships_code = process.framework || process.kind == SimulatedProcess::Kind::wheels;
      const Severity otherwise = ships_code ? Severity::note : Severity::warning;
      finding.severity = needs_jit(snapshot, process) ? Severity::error : otherwise;
      finding.summary = fmt::format("{} runs {}, but cannot JIT-compile its PTX", driver, user);
    }
    if (finding.severity == Severity::error || wheels_are_toolkit) {
      reported.push_back(process.cuda);
    }
    findings.push_back(std::move(finding));
  }
}

} // namespace cudaenv::doctor
