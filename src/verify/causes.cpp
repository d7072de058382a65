#include "verify/causes.hpp"

#include "catalog/cudnns.hpp"
#include "catalog/file_names.hpp"
#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "layout/wheels.hpp"
#include "python/repair.hpp"
#include "verify/driver_causes.hpp"
#include "verify/error_code.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Kind = Step::Kind;
using State = Step::State;

constexpr const char* k_ask_doctor = "run 'cudaenv doctor'";
constexpr const char* k_ask_match = "run 'cudaenv match' to see which CUDA and cuDNN suit this machine";

std::string cuda_name(const Evidence& evidence) {
  return "CUDA " + evidence.selection.toolkit.version.series().text();
}

std::string gpu_name(const Gpu& gpu) {
  return fmt::format("{} (compute capability {})", gpu.name, gpu.capability.text());
}

/// The selected component that a library belongs to by its name; null for a toolkit's.
const Component* component_of(const Selection& selection, const std::string& soname) {
  return selection.components.get(kind_owning_library(soname));
}

/// What was going on, as the subject of a sentence.
std::string activity(const Evidence& evidence, const Step& step) {
  switch (step.kind) {
  case Kind::open: {
    const auto own = evidence.files.find(step.library);
    return "loading " + (own != evidence.files.end() ? own->second.string() : step.library);
  }
  case Kind::compile:
    return "NVRTC";
  case Kind::driver:
  case Kind::context:
    return "starting the driver";
  case Kind::kernel:
    return "the kernel";
  case Kind::operation: {
    const ComponentKind* kind = kind_owning_library(step.library);
    return kind == cudnn_kind() ? "the convolution" : "running " + step.library;
  }
  case Kind::product:
  case Kind::bench:
    break;
  }
  return "the cuBLAS product";
}

std::string what_happened(const Evidence& evidence, const Step& step) {
  if (waits_for_driver(step)) {
    return fmt::format("it needs the driver's {}", step.detail);
  }
  return step.state == State::failed ? step.detail
                                     : fmt::format("{} {}", activity(evidence, step), evidence.ending);
}

/// The probe sets no locale, so the loader's message is always this one.
bool is_not_found(const Step& step, const std::string& library) {
  return step.detail.starts_with(library + ": cannot open shared object file: No such file");
}

/// Whether the toolkit's libraries hold no machine code for the GPU.
bool gpu_is_too_new(const Evidence& evidence) {
  const auto& gpu = evidence.report.gpu;
  return gpu && gpu_fit(evidence.plan.targets, gpu->capability) == GpuFit::by_ptx;
}

Stage explain_timeout(const Evidence& evidence, const Step& step) {
  if (step.kind > Kind::kernel && gpu_is_too_new(evidence)) {
    return stage_with(Verdict::inconclusive,
                      fmt::format("{}: {} predates this GPU, so the driver first compiles its libraries",
                                  what_happened(evidence, step), cuda_name(evidence)),
                      "raise probe_seconds in config.toml, or select a newer CUDA");
  }
  return stage_with(Verdict::inconclusive, what_happened(evidence, step),
                    "try again, or raise probe_seconds in config.toml");
}

Stage explain_library(const Evidence& evidence, const Step& step) {
  const Selection& selection = evidence.selection;
  const std::string advice = repair_advice(selection, step.library);
  if (contains(evidence.absent_blas, step.library) && !evidence.files.contains(step.library)) {
    return explain_absent_blas(selection, step.library);
  }
  if (contains(evidence.cut_short, step.library)) {
    return stage_with(Verdict::failed, evidence.files.at(step.library).string() + " is cut short", advice);
  }
  if (!evidence.files.contains(step.library)) {
    const Component* component = component_of(selection, step.library);
    const Path& root = component != nullptr ? component->root : selection.toolkit.root;
    const std::string stand_in =
        is_not_found(step, step.library)
            ? ""
            : ", and the loader took another install's, which does not fit: " + what_happened(evidence, step);
    return stage_with(Verdict::failed, fmt::format("{} has no {}{}", root.string(), step.library, stand_in),
                      advice);
  }
  if (step.state == State::crashed) {
    return stage_with(
        Verdict::failed,
        what_happened(evidence, step) + "; it, or a library that it needs, is cut short or damaged", advice);
  }
  if (const Component* component = component_of(selection, step.library);
      component != nullptr && contains_text(step.detail, "libstdc++.so.6: version")) {
    return stage_with(
        Verdict::failed,
        fmt::format("{} needs a newer libstdc++ than this system's: {}", describe(*component), step.detail),
        "take NVIDIA's own build: " + how_to_get_file(component->kind, selection.toolkit.version));
  }
  const std::string needed = step.detail.substr(0, step.detail.find(':'));
  if (needed != step.library && is_not_found(step, needed) && !contains(needed, '/')) {
    const bool nvidias = is_toolkit_library(needed) || component_of(selection, needed) != nullptr;
    return stage_with(Verdict::failed, fmt::format("{} needs {}, which is not found", step.library, needed),
                      nvidias ? repair_advice(selection, needed)
                              : "install the system package that has " + needed);
  }
  return stage_with(Verdict::failed, fmt::format("{} does not load: {}", step.library, step.detail), advice);
}

Stage explain_no_device(const Evidence& evidence) {
  return skipped_stage(
      evidence.visible_devices
          ? fmt::format("no GPU is visible with CUDA_VISIBLE_DEVICES='{}'", *evidence.visible_devices)
          : "the driver finds no GPU",
      Verdict::loaded);
}

Stage explain_busy(const Step& step) {
  return stage_with(Verdict::inconclusive, "the GPU is busy or full: " + step.detail,
                    "try again later; 'cudaenv doctor' shows what holds it");
}

/// What the driver's or the runtime's error code says, whichever step met it.
std::optional<Stage> explain_code(const Evidence& evidence, const Step& step) {
  // Other libraries number their errors in their own ways.
  const bool is_runtimes = step.call.starts_with("cuda");
  if (step.kind > Kind::kernel && !is_runtimes) {
    const bool full =
        contains_text(step.detail, "ALLOC_FAILED") || contains_text(step.detail, "ALLOCATION_FAILED");
    return full ? std::optional{explain_busy(step)} : std::nullopt;
  }
  switch (step.code) {
  case out_of_memory:
  case device_unavailable:
    return explain_busy(step);
  case no_device:
    return explain_no_device(evidence);
  case insufficient_driver:
  case call_needs_newer_driver:
  case unsupported_ptx_version:
    return explain_old_driver(evidence, step);
  case stub_library:
  case driver_mismatch:
  case compat_not_supported:
    return explain_wrong_driver_file(evidence, step);
  case no_binary_for_gpu:
    return stage_with(Verdict::unrunnable, step.detail, k_ask_match);
  case no_jit_compiler:
    return explain_no_jit_compiler(evidence, step);
  case jit_disabled:
    return stage_with(Verdict::unrunnable, step.detail, "unset CUDA_DISABLE_PTX_JIT");
  case system_not_ready:
    return stage_with(Verdict::unrunnable, step.detail, "start the nvidia-fabricmanager service");
  default:
    return std::nullopt;
  }
}

Stage explain_driver(const Evidence& evidence, const Step& step) {
  if (is_not_found(step, evidence.plan.driver)) {
    return explain_no_driver(evidence);
  }
  // Before 11.1 the stub has no error code of its own.
  if (driver_file(evidence).parent_path().filename() == "stubs") {
    return explain_wrong_driver_file(evidence, step);
  }
  if (runs_on_fitted_compat(evidence)) {
    return explain_failed_compat(evidence, "does not work here: " + what_happened(evidence, step));
  }
  return stage_with(Verdict::unrunnable, "the driver does not work: " + what_happened(evidence, step),
                    k_ask_doctor);
}

/// A library that was never made for this GPU fails in many ways, wrong numbers among them.
std::optional<Stage> explain_unfit_gpu(const Evidence& evidence, const Step& step) {
  if (!evidence.report.gpu || step.kind == Kind::kernel) {
    return std::nullopt;
  }
  const Selection& selection = evidence.selection;
  const Gpu& gpu = *evidence.report.gpu;
  const Component* component = component_of(selection, step.library);
  const bool in_cudnn = component != nullptr && component->kind == cudnn_kind();
  const auto least =
      in_cudnn ? cudnn_min_capability(component->version, selection.toolkit.version) : std::nullopt;
  if (!(least && gpu.capability < *least) && !gpu_is_too_new(evidence) &&
      !contains_text(step.detail, "ARCH_MISMATCH")) {
    return std::nullopt;
  }
  const std::string library = component != nullptr ? describe(*component) : cuda_name(evidence);
  return stage_with(
      Verdict::unrunnable,
      fmt::format("{} does not support {}: {}", library, gpu_name(gpu), what_happened(evidence, step)),
      k_ask_match);
}

} // namespace

Stage explain_failure(const Evidence& evidence, const Step& step) {
  if (step.state == State::begun) {
    return explain_timeout(evidence, step);
  }
  if (step.kind == Kind::open) {
    return explain_library(evidence, step);
  }
  if (step.kind == Kind::compile) {
    for (const Step& earlier : evidence.report.steps) {
      if (earlier.library.starts_with(k_nvrtc_builtins) && earlier.state == State::failed) {
        return explain_library(evidence, earlier);
      }
    }
    return stage_with(Verdict::failed, what_happened(evidence, step),
                      repair_advice(evidence.selection, evidence.plan.nvrtc));
  }
  if (auto known = explain_code(evidence, step)) {
    return std::move(*known);
  }
  if (step.kind == Kind::driver || step.kind == Kind::context) {
    return explain_driver(evidence, step);
  }
  return explain_unfit_gpu(evidence, step)
      .value_or(stage_with(
          Verdict::failed, what_happened(evidence, step),
          fmt::format("{}; if other selections fail too, suspect the driver or the GPU", k_ask_doctor)));
}

Stage explain_ending(const Evidence& evidence) {
  return stage_with(evidence.timed_out ? Verdict::inconclusive : Verdict::failed,
                    "the probe " + evidence.ending, k_ask_doctor);
}

Stage explain_no_driver(const Evidence& evidence) {
  return skipped_stage(evidence.kernel_driver.empty()
                           ? "there is no NVIDIA driver here"
                           : "the NVIDIA kernel module is loaded, but there is no libcuda.so.1 here",
                       Verdict::loaded);
}

std::optional<Stage> explain_dropped_gpu(const Evidence& evidence) {
  const auto& gpu = evidence.report.gpu;
  if (!gpu || gpu_fit(evidence.plan.targets, gpu->capability) != GpuFit::too_old) {
    return std::nullopt;
  }
  return stage_with(Verdict::unrunnable,
                    fmt::format("{} has dropped {}", cuda_name(evidence), gpu_name(*gpu)), k_ask_match);
}

std::string repair_advice(const Selection& selection, const std::string& soname) {
  if (selection.is_wheels && library_stem(soname).starts_with("lib")) {
    return advice_on_wheel(site_of_wheel(selection.toolkit.root), library_stem(soname).substr(3));
  }
  if (const Component* component = component_of(selection, soname)) {
    return fmt::format("reinstall {} in {}, or select another with {}", describe(*component),
                       component->root.string(), option_for(component->kind, "SPEC"));
  }
  return fmt::format("install the toolkit's {} into {} again, or get a whole one with '{}'",
                     library_stem(soname), selection.toolkit.root.string(),
                     install_command_for_whole(selection.toolkit));
}

Stage explain_absent_blas(const Selection& selection, const std::string& soname) {
  return stage_with(Verdict::failed,
                    fmt::format("{} opens {} when it runs, and {} has none",
                                describe(selection.components.at(cudnn_kind())), soname,
                                selection.toolkit.root.string()),
                    selection.is_wheels ? repair_advice(selection, soname)
                                        : fmt::format("run '{}', or leave cuDNN out with --cudnn none",
                                                      install_command_for_whole(selection.toolkit)));
}

} // namespace cudaenv
