#include "verify/judge.hpp"

#include "catalog/file_names.hpp"
#include "verify/causes.hpp"
#include "verify/identity.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Kind = Step::Kind;
using State = Step::State;

constexpr const char* k_not_reached = "an earlier stage did not succeed";

bool went_wrong(const Evidence& evidence, const Step& step) {
  const bool excused = step.state == State::failed && contains(evidence.plan.optional, step.library);
  return step.state != State::ok && step.state != State::skipped && !excused;
}

/// "runtime 11.2, NVRTC 11.2, cuDNN 8.1.0 with 6 sub-libraries"
std::string what_loaded(const Evidence& evidence) {
  const ProbeReport& report = evidence.report;
  const Version runtime = runtime_version(report);
  Strings parts{runtime.empty() ? "the runtime" : "runtime " + runtime.text()};
  if (!report.nvrtc.empty()) {
    parts.push_back("NVRTC " + report.nvrtc.text());
  }
  std::size_t cudnn_parts = 0;
  Strings others;
  for (const Step& step : report.steps) {
    if (step.library.starts_with("libcudnn_")) {
      cudnn_parts += step.state == State::ok ? 1 : 0;
    } else if (step.kind == Kind::open &&
               (step.library == evidence.plan.cublas || contains(evidence.plan.others, step.library))) {
      others.emplace_back(library_stem(step.library).substr(3));
    }
  }
  if (!evidence.plan.cudnn.empty()) {
    parts.push_back((report.cudnn.empty() ? "cuDNN" : "cuDNN " + report.cudnn.text()) +
                    (cudnn_parts > 0 ? fmt::format(" with {} sub-libraries", cudnn_parts) : ""));
  }
  parts.insert(parts.end(), others.begin(), others.end());
  return join(parts, ", ") + (evidence.plan.nvrtc.empty() ? " (it has no NVRTC)" : "");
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
  return check_versions(evidence).value_or(stage_with(Verdict::passed, what_loaded(evidence)));
}

Stage judge_step(const Evidence& evidence, Kind kind) {
  const Step* step = evidence.report.find(kind);
  if (step == nullptr) {
    return skipped_stage(evidence.report.gpu ? k_not_reached : "it needs a GPU");
  }
  return step->state == State::ok        ? stage_with(Verdict::passed, step->detail)
         : step->state == State::skipped ? skipped_stage(step->detail)
                                         : explain_failure(evidence, *step);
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
      return stage_with(Verdict::inconclusive, step->detail + ", so it was left alone",
                        "run 'cudaenv verify'");
    }
    if (step != nullptr && step->state != State::ok) {
      return explain_failure(evidence, *step);
    }
  }
  return evidence.report.find(Kind::kernel) != nullptr ? judge_step(evidence, Kind::kernel)
                                                       : skipped_stage(k_not_reached, Verdict::loaded);
}

Stage judge_cudnn(const Evidence& evidence) {
  return evidence.plan.cudnn.empty() ? skipped_stage("no cuDNN is selected")
         : !evidence.plan.convolve   ? skipped_stage("the convolution needs cuDNN 7 or later")
                                     : judge_step(evidence, Kind::convolution);
}

Stage judge_cublas(const Evidence& evidence, Kind kind) {
  return evidence.plan.cublas.empty() ? skipped_stage("the toolkit has no cuBLAS")
                                      : judge_step(evidence, kind);
}

} // namespace

Verification judge(const Evidence& evidence) {
  const ProbeReport& report = evidence.report;
  Verification result{
      .libraries = report.libraries, .gpu_count = report.gpu_count, .driver = driver_version(evidence)};
  const auto add = [&](const char* name, Stage stage, std::initializer_list<Kind> kinds) {
    stage.name = name;
    stage.gpu = evidence.plan.device;
    for (const Step& step : report.steps) {
      stage.ms += contains(kinds, step.kind) ? step.ms : 0;
    }
    result.stages.push_back(std::move(stage));
  };
  add("load", judge_load(evidence), {Kind::open, Kind::compile});
  add("kernel", judge_kernel(evidence), {Kind::driver, Kind::context, Kind::kernel});
  add("cudnn", judge_cudnn(evidence), {Kind::convolution});
  if (evidence.plan.multiply) {
    add("cublas", judge_cublas(evidence, Kind::product), {Kind::product});
  }
  if (evidence.plan.bench) {
    add("bench", judge_cublas(evidence, Kind::bench), {Kind::bench});
  }
  add("identity", check_identity(evidence), {});
  if (report.gpu) {
    result.gpus.push_back(*report.gpu);
  }
  if (report.tflops > 0) {
    result.tflops = report.tflops;
  }
  return result;
}

} // namespace cudaenv
