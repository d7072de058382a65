#include "verify/python/report.hpp"

#include "util/json.hpp"

#include <array>

namespace cudaenv {
namespace {

constexpr std::array<std::string_view, 6> k_framework_steps{"import",      "device",    "product",
                                                            "convolution", "gradients", "kernel"};
constexpr std::array<std::string_view, 4> k_framework_states{"begun", "ok", "skipped", "failed"};

void record_step(FrameworkReport& report, const Json& line) {
  const auto kind = enum_named<FrameworkStep::Kind>(k_framework_steps, line["step"].text());
  const auto state = enum_named<FrameworkStep::State>(k_framework_states, line["state"].text());
  if (kind && state) {
    std::erase_if(report.steps, [&](const FrameworkStep& step) { return step.kind == *kind; });
    report.steps.push_back({*kind, *state, line["detail"].text()});
  }
}

} // namespace

std::string_view name_of(FrameworkStep::Kind kind) {
  return k_framework_steps.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(FrameworkStep::State state) {
  return k_framework_states.at(static_cast<std::size_t>(state));
}

FrameworkReport parse_framework_report(std::string_view output) {
  FrameworkReport report;
  for (const std::string_view text : split_views(output, '\n')) {
    const Json line = Json::parse(text).value_or(Json{});
    record_step(report, line);
    if (!line["has_cuda"].is_null()) {
      report.version = line["version"].text();
      report.has_cuda = line["has_cuda"].is_true();
    }
    if (!line["gpu"].is_null()) {
      report.gpu = line["gpu"].text();
    }
    if (!line["driver_code"].is_null()) {
      report.driver_code = static_cast<int>(line["driver_code"].integer());
      report.driver_gpus = static_cast<int>(line["driver_gpus"].integer());
    }
    for (const Json& file : line["cudnn"].items()) {
      if (!contains(report.cudnn, Path{file.text()})) {
        report.cudnn.emplace_back(file.text());
      }
    }
    report.finished = report.finished || line["finished"].is_true();
  }
  return report;
}

} // namespace cudaenv
