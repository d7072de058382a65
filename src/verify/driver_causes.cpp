#include "verify/driver_causes.hpp"

#include "catalog/file_names.hpp"
#include "diagnosis/cuda_errors.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr const char* k_take_older = "run 'cudaenv match' to see which older CUDA suits this machine";
constexpr const char* k_turn_compat_off = "put 'compat off' in the pin, or compat = \"off\" in config.toml";
constexpr const char* k_take_out = "take its folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d";

std::string title_of(const FoundCompat& compat) {
  return fmt::format("the compat library {} ({})", compat.component.name, compat.library.driver.text());
}

/// "driver 550.54.14", or "driver 550.54.14 with compat library 580.95.05".
std::string driver_title(const Evidence& evidence) {
  if (evidence.loaded_compat && !evidence.kernel_driver.empty()) {
    return fmt::format("driver {} with compat library {}", evidence.kernel_driver.text(),
                       evidence.loaded_compat->library.driver.text());
  }
  const Version version = driver_version(evidence);
  return version.empty() ? "the driver" : "driver " + version.text();
}

std::string cure_for_old_driver(const Evidence& evidence, bool for_ptx) {
  if (evidence.fitted_compat && !runs_on_fitted_compat(evidence)) {
    return fmt::format("{} was loaded in place of {}: look for it in LD_PRELOAD and /etc/ld.so.preload",
                       driver_file(evidence).string(), title_of(*evidence.fitted_compat));
  }
  const auto need = driver_need(evidence.selection.toolkit.version);
  const std::string upgrade =
      "upgrade the driver to " +
      (need ? (for_ptx ? need->in_full : need->to_run).text() + " or later" : "a newer one");
  switch (evidence.cure.outcome) {
  case DriverCure::Outcome::curable:
    return fmt::format("to use a compat library, {}; or {}", cure_steps(evidence.cure), upgrade);
  case DriverCure::Outcome::incurable:
    return fmt::format("{}, so {}, or {}", describe(evidence.cure), k_take_older, upgrade);
  case DriverCure::Outcome::not_needed:
  case DriverCure::Outcome::in_use:
    break;
  }
  return fmt::format("{}, or {}", upgrade, k_take_older);
}

} // namespace

Path driver_file(const Evidence& evidence) {
  for (const LoadedLibrary& library : evidence.report.libraries) {
    if (library_stem(library.soname) == "libcuda") {
      return library.path;
    }
  }
  return evidence.plan.driver;
}

Version driver_version(const Evidence& evidence) {
  if (evidence.loaded_compat) { // its libcuda.so.1 may be a copy, with no version in its name
    return evidence.loaded_compat->library.driver;
  }
  const Version version = version_in_name(driver_file(evidence).filename().native());
  return version.major() > 1 ? version : evidence.kernel_driver;
}

bool runs_on_fitted_compat(const Evidence& evidence) {
  return evidence.fitted_compat && evidence.loaded_compat &&
         evidence.fitted_compat->component.root == evidence.loaded_compat->component.root;
}

Stage explain_old_driver(const Evidence& evidence, const Step& step) {
  const bool for_ptx = step.code == cuda_code::unsupported_ptx_version;
  return stage_for(for_ptx ? Cause::driver_no_jit : Cause::driver_too_old, Verdict::unrunnable,
                   fmt::format("{} is too old {} CUDA {}: {}", driver_title(evidence),
                               for_ptx ? "to compile PTX from" : "for",
                               evidence.selection.toolkit.version.series().text(), step.detail),
                   cure_for_old_driver(evidence, for_ptx));
}

Stage explain_wrong_driver_file(const Evidence& evidence, const Step& step) {
  const Path file = driver_file(evidence);
  if (step.code == cuda_code::stub_library || file.parent_path().filename() == "stubs") {
    return stage_for(
        Cause::driver_stub, Verdict::unrunnable,
        fmt::format("{} is a stub for linking, not a driver (error {})", file.string(), step.code),
        k_take_out);
  }
  const std::string module = evidence.kernel_driver.empty() ? "" : " " + evidence.kernel_driver.text();
  if (runs_on_fitted_compat(evidence)) {
    return explain_failed_compat(
        evidence, step.code == cuda_code::compat_not_supported
                      ? "is not allowed on a GPU of this machine (error 804)"
                      : fmt::format("does not run on the kernel module{} (error 803)", module));
  }
  if (step.code == cuda_code::compat_not_supported) {
    return stage_for(
        Cause::driver_compat, Verdict::unrunnable,
        fmt::format("{} is a compat library, which this GPU does not support (error 804)", file.string()),
        k_take_out);
  }
  const bool is_compat = evidence.loaded_compat || contains_text(file.native(), "compat");
  return stage_for(
      is_compat ? Cause::driver_compat : Cause::driver_mismatch, Verdict::unrunnable,
      fmt::format("{} does not match the kernel module{} (error 803)", file.string(), module),
      fmt::format("{} {}",
                  is_compat ? "it is a compat library:" : "reboot if the driver was just upgraded; otherwise",
                  k_take_out));
}

Stage explain_no_jit_compiler(const Evidence& evidence, const Step& step) {
  const auto& compat = evidence.loaded_compat;
  if (!compat) {
    return stage_for(Cause::driver_library_missing, Verdict::unrunnable, step.detail,
                     "install the driver's libnvidia-ptxjitcompiler.so.1");
  }
  const std::string& release = compat->library.driver.text();
  return stage_for(Cause::driver_compat, Verdict::unrunnable,
                   fmt::format("the compat library {} lacks its PTX compiler: {}", release, step.detail),
                   fmt::format("put the libnvidia-ptxjitcompiler.so.1 of {} into {}, or {}", release,
                               compat->component.root.string(),
                               runs_on_fitted_compat(evidence) ? k_turn_compat_off : k_take_out));
}

Stage explain_failed_compat(const Evidence& evidence, const std::string& cause) {
  const bool needs_it =
      driver_fit(evidence.selection.toolkit.version, evidence.kernel_driver) == DriverFit::too_old;
  return stage_for(Cause::driver_compat, Verdict::unrunnable, title_of(*evidence.fitted_compat) + ' ' + cause,
                   needs_it ? fmt::format("{}; the driver alone cannot run this CUDA, so then {}",
                                          k_turn_compat_off, k_take_older)
                            : k_turn_compat_off);
}

} // namespace cudaenv
