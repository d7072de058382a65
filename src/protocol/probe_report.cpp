#include "protocol/probe_report.hpp"

#include "catalog/kinds.hpp"
#include "protocol/json_values.hpp"

namespace cudaenv {
namespace {

constexpr std::array k_kinds{"open",   "compile",   "driver",  "context",
                             "kernel", "operation", "product", "bench"};
constexpr std::array k_states{"begun", "ok", "skipped", "failed", "crashed"};

std::optional<Step> step_from_json(const Json& json) {
  const auto kind = enum_named<Step::Kind>(k_kinds, json["kind"].text());
  const auto state = enum_named<Step::State>(k_states, json["state"].text());
  if (!kind || !state) {
    return std::nullopt;
  }
  return Step{.kind = *kind,
              .library = json["library"].text(),
              .state = *state,
              .detail = json["detail"].text(),
              .call = json["call"].text(),
              .code = static_cast<int>(json["code"].integer()),
              .ms = json["ms"].number()};
}

Gpu gpu_from_json(const Json& json) {
  Gpu gpu{.uuid = json["uuid"].text(),
          .name = json["name"].text(),
          .capability = version_of(json["capability"]),
          .memory = static_cast<std::uint64_t>(json["memory"].integer()),
          .memory_used = static_cast<std::uint64_t>(json["memory_used"].integer()),
          .exclusive = json["exclusive"].is_true()};
  if (!json["persistent"].is_null()) {
    gpu.persistent = json["persistent"].is_true();
  }
  for (const Json& process : json["processes"].items()) {
    gpu.processes.push_back({static_cast<int>(process["pid"].integer()),
                             static_cast<std::uint64_t>(process["memory"].integer())});
  }
  return gpu;
}

void take(ProbeReport& report, const std::string& key, const Json& value) {
  if (key == "runtime") {
    report.runtime = version_of(value);
  } else if (key == "nvrtc") {
    report.nvrtc = version_of(value);
  } else if (key == "component") {
    if (const ComponentKind* kind = find_kind(value["kind"].text())) {
      report.components[kind] = {version_of(value["version"]), version_of(value["cuda"])};
    }
  } else if (key == "step") {
    if (auto step = step_from_json(value)) {
      report.record(std::move(*step));
    }
  } else if (key == "library") {
    report.libraries.push_back({value["soname"].text(), value["path"].text()});
  } else if (key == "gpu") {
    report.gpu = gpu_from_json(value);
  } else if (key == "gpu_count") {
    report.gpu_count = static_cast<int>(value.integer());
  } else if (key == "tflops") {
    report.tflops = value.number();
  } else if (key == "finished") {
    report.finished = value.is_true();
  }
}

} // namespace

void ProbeReport::record(Step step) {
  std::erase_if(steps, [&](const Step& old) { return old.kind == step.kind && old.library == step.library; });
  steps.push_back(std::move(step));
}

const Step* ProbeReport::find(Step::Kind kind, std::string_view library) const {
  const auto found = std::ranges::find_if(
      steps, [&](const Step& step) { return step.kind == kind && step.library == library; });
  return found == steps.end() ? nullptr : &*found;
}

ProbeReport parse_report(std::string_view text) {
  ProbeReport report;
  for (const std::string_view line : split_views(text, '\n')) {
    const Json json = Json::parse(line).value_or(Json{});
    for (const auto& [key, value] : json.members()) {
      take(report, key, value);
    }
  }
  return report;
}

Json to_json(const Step& step) {
  return Json::Object{{"kind", k_kinds.at(static_cast<std::size_t>(step.kind))},
                      {"library", step.library},
                      {"state", k_states.at(static_cast<std::size_t>(step.state))},
                      {"detail", step.detail},
                      {"call", step.call},
                      {"code", step.code},
                      {"ms", step.ms}};
}

Json to_json(const LoadedLibrary& library) {
  return Json::Object{{"soname", library.soname}, {"path", library.path}};
}

Json to_json(const Gpu& gpu) {
  Json::Array processes;
  for (const GpuProcess& process : gpu.processes) {
    processes.emplace_back(Json::Object{{"pid", process.pid}, {"memory", process.memory}});
  }
  return Json::Object{{"uuid", gpu.uuid},
                      {"name", gpu.name},
                      {"capability", gpu.capability.text()},
                      {"memory", gpu.memory},
                      {"memory_used", gpu.memory_used},
                      {"persistent", gpu.persistent},
                      {"exclusive", gpu.exclusive},
                      {"processes", processes}};
}

Json to_json(const Driver& driver) {
  Json::Array gpus;
  for (const Gpu& gpu : driver.gpus) {
    gpus.push_back(to_json(gpu));
  }
  return Json::Object{
      {"version", driver.version.text()}, {"cuda_ceiling", driver.cuda_ceiling.text()}, {"gpus", gpus}};
}

Driver driver_from_json(const Json& json) {
  Driver driver{version_of(json["version"]), version_of(json["cuda_ceiling"])};
  for (const Json& gpu : json["gpus"].items()) {
    driver.gpus.push_back(gpu_from_json(gpu));
  }
  return driver;
}

} // namespace cudaenv
