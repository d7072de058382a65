#include "verify/judge.hpp"

#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "verify/causes.hpp"
#include "verify/driver_causes.hpp"
#include "verify/identity.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Kind = Step::Kind;
using State = Step::State;

constexpr const char* k_not_reached = "an earlier stage did not succeed";

bool went_wrong(const Evidence& evidence, const Step& step) {
  const bool excused = step.state == State::failed && contains(evidence.plan.optional, step.library);
  if (waits_for_driver(step) && !contains(evidence.plan.optional, step.library)) {
    return contains(evidence.cut_short, step.library) || !evidence.files.contains(step.library);
  }
  return step.state != State::ok && step.state != State::skipped && !excused;
}

/// "cuDNN 8.1.0 with 6 sub-libraries"
std::string loaded_component(const ProbeReport& report, const ComponentKind* kind) {
  std::string text = kind->title;
  if (const StatedIdentity* stated = report.components.get(kind);
      stated != nullptr && !stated->version.empty()) {
    text += ' ' + stated->version.text();
  }
  const auto opened = std::ranges::count_if(report.steps, [&](const Step& step) {
    return step.kind == Kind::open && step.state == State::ok && kind->owns_library(step.library);
  });
  return opened > 1 ? fmt::format("{} with {} sub-libraries", text, opened - 1) : text;
}

/// "runtime 11.2, NVRTC 11.2, cuDNN 8.1.0 with 6 sub-libraries"
std::string what_loaded(const Evidence& evidence) {
  const ProbeReport& report = evidence.report;
  const Version runtime = runtime_version(report);
  Strings parts{runtime.empty() ? "the runtime" : "runtime " + runtime.text()};
  if (!report.nvrtc.empty()) {
    parts.push_back("NVRTC " + report.nvrtc.text());
  }
  for (const auto& [kind, planned] : evidence.plan.components) {
    if (const Step* step = report.find(Kind::open, planned.library);
        step == nullptr || !waits_for_driver(*step)) {
      parts.push_back(loaded_component(report, kind));
    }
  }
  Strings unloaded;
  for (const Step& step : report.steps) {
    if (waits_for_driver(step)) {
      unloaded.push_back(step.library);
    } else if (step.kind == Kind::open &&
               (step.library == evidence.plan.cublas || contains(evidence.plan.others, step.library))) {
      parts.emplace_back(library_stem(step.library).substr(3));
    }
  }
  return join(parts, ", ") + (evidence.plan.nvrtc.empty() ? " (it has no NVRTC)" : "") +
         (unloaded.empty() ? "" : "; not loaded, for want of the driver: " + join(unloaded, ", "));
}

Stage judge_load(const Evidence& evidence) {
  const std::vector<Step>& steps = evidence.report.steps;
  const auto wrong = [&](const Step& step) { return went_wrong(evidence, step); };
  for (const Step& step : steps) {
    if ((step.kind == Kind::open || step.kind == Kind::compile) && wrong(step)) {
      return explain_failure(evidence, step);
    }
  }
  const bool on_gpu = std::ranges::any_of(steps, [](const Step& step) { return step.kind >= Kind::kernel; });
  if (!evidence.report.finished && !(on_gpu && std::ranges::any_of(steps, wrong))) {
    return explain_ending(evidence);
  }
  Stage loaded = stage_with(Verdict::passed, what_loaded(evidence));
  if (!evidence.excused_blas.empty()) {
    const Stage lack = explain_absent_blas(evidence.selection, evidence.excused_blas.front());
    loaded =
        stage_for(Cause::library_missing, Verdict::loaded, loaded.detail + "; but " + lack.detail, lack.fix);
  }
  return check_versions(evidence).value_or(loaded);
}

Stage judge_step(const Evidence& evidence, Kind kind, std::string_view library = "") {
  const Step* step = evidence.report.find(kind, library);
  if (step == nullptr) {
    return skipped_stage(evidence.report.gpu ? k_not_reached : "it needs a GPU");
  }
  if (step->state == State::ok) {
    return stage_with(Verdict::passed, step->detail);
  }
  return step->state == State::skipped ? skipped_stage(step->detail) : explain_failure(evidence, *step);
}

Stage judge_kernel(const Evidence& evidence) {
  if (evidence.plan.driver.empty()) {
    return explain_no_driver(evidence);
  }
  if (auto dropped = explain_dropped_gpu(evidence)) {
    return std::move(*dropped);
  }
  for (const Kind kind : {Kind::driver, Kind::context}) {
    const Step* step = evidence.report.find(kind);
    if (step != nullptr && step->state == State::skipped) {
      return stage_for(Cause::gpu_busy, Verdict::inconclusive, step->detail + ", so it was left alone",
                       "run 'cudaenv verify'");
    }
    if (step != nullptr && step->state != State::ok) {
      return explain_failure(evidence, *step);
    }
  }
  for (const Step& step : evidence.report.steps) {
    if (waits_for_driver(step) && !contains(evidence.plan.optional, step.library)) {
      return stage_for(Cause::driver_library_missing, Verdict::unrunnable,
                       fmt::format("{} needs the driver's {}, which is not found", step.library, step.detail),
                       "install that part of the driver; a container gets it with "
                       "NVIDIA_DRIVER_CAPABILITIES=compute,utility");
    }
  }
  return evidence.report.find(Kind::kernel) != nullptr ? judge_step(evidence, Kind::kernel)
                                                       : skipped_stage(k_not_reached, Verdict::loaded);
}

Stage judge_cudnn(const Evidence& evidence, const PlannedComponent& cudnn) {
  return cudnn.run ? judge_step(evidence, Kind::operation, cudnn.library)
                   : skipped_stage("the convolution needs cuDNN 7 or later");
}

/// A component that did not run is only called loaded.
Stage judge_component(const Evidence& evidence, const PlannedComponent& component) {
  const ProbeReport& report = evidence.report;
  const Step* opening = report.find(Kind::open, component.library);
  if (opening != nullptr && waits_for_driver(*opening)) {
    return skipped_stage("not loaded: it needs the driver's " + opening->detail);
  }
  if (opening == nullptr || opening->state != State::ok) {
    return skipped_stage(k_not_reached);
  }
  if (!component.run) {
    return skipped_stage("loaded; --full also runs the kinds that it can");
  }
  if (report.find(Kind::operation, component.library) == nullptr && !report.gpu) {
    return skipped_stage("loaded; running it needs a GPU");
  }
  Stage stage = judge_step(evidence, Kind::operation, component.library);
  if (stage.skipped) {
    stage.detail = "loaded; " + stage.detail;
  }
  return stage;
}

/// The time of the steps of these kinds; of those for one library, if one is named.
double ms_of(const ProbeReport& report, std::initializer_list<Kind> kinds, std::string_view library = "") {
  double ms = 0;
  for (const Step& step : report.steps) {
    if (contains(kinds, step.kind) && (library.empty() || step.library == library)) {
      ms += step.ms;
    }
  }
  return ms;
}

Stage judge_cublas(const Evidence& evidence, Kind kind) {
  return evidence.plan.cublas.empty() ? skipped_stage("the toolkit has no cuBLAS")
                                      : judge_step(evidence, kind);
}

std::optional<CompatInUse> compat_of(const Evidence& evidence) {
  const auto& compat = evidence.loaded_compat;
  if (!compat) {
    return std::nullopt;
  }
  return CompatInUse{compat->component.name, compat->library.driver, compat->library.cuda,
                     compat->component.root, runs_on_fitted_compat(evidence)};
}

} // namespace

Verification judge(const Evidence& evidence) {
  const ProbeReport& report = evidence.report;
  Verification result{.libraries = report.libraries,
                      .gpu_count = report.gpu_count,
                      .driver = driver_version(evidence),
                      .kernel_driver = evidence.kernel_driver,
                      .compat = compat_of(evidence),
                      .left_some_unloaded = std::ranges::any_of(report.steps, waits_for_driver),
                      .cudnn_cannot_run = !evidence.excused_blas.empty()};
  const auto add = [&](const std::string& name, Stage stage, double ms) -> Stage& {
    stage.name = name;
    stage.gpu = evidence.plan.device;
    stage.ms = ms;
    return result.stages.emplace_back(std::move(stage));
  };
  add("load", judge_load(evidence), ms_of(report, {Kind::open, Kind::compile})).kind = Stage::Kind::load;
  add("kernel", judge_kernel(evidence), ms_of(report, {Kind::driver, Kind::context, Kind::kernel}));
  if (!evidence.plan.components.contains(cudnn_kind())) {
    add("cudnn", skipped_stage("no cuDNN is selected"), 0);
  }
  for (const auto& [kind, component] : evidence.plan.components) {
    const Stage stage =
        kind == cudnn_kind() ? judge_cudnn(evidence, component) : judge_component(evidence, component);
    add(kind->key, stage, ms_of(report, {Kind::operation}, component.library));
  }
  if (evidence.plan.multiply) {
    add("cublas", judge_cublas(evidence, Kind::product), ms_of(report, {Kind::product}));
  }
  if (evidence.plan.bench) {
    add("bench", judge_cublas(evidence, Kind::bench), ms_of(report, {Kind::bench}));
  }
  add("identity", check_identity(evidence), 0).kind = Stage::Kind::identity;
  if (report.gpu) {
    result.gpus.push_back(*report.gpu);
  }
  if (report.tflops > 0) {
    result.tflops = report.tflops;
  }
  return result;
}

} // namespace cudaenv
