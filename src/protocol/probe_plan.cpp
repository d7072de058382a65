#include "protocol/probe_plan.hpp"

#include "catalog/kinds.hpp"
#include "protocol/json_values.hpp"

namespace cudaenv {

Strings ProbePlan::libraries() const {
  Strings names{runtime, nvrtc, cublas};
  for (const auto& [kind, component] : components) {
    names.push_back(component.library);
    append_all(names, component.parts);
  }
  append_all(names, others);
  std::erase(names, "");
  return names;
}

std::string encode_plan(const ProbePlan& plan) {
  Json::Object components;
  for (const auto& [kind, component] : plan.components) {
    components.emplace_back(
        kind->key,
        Json::Object{{"library", component.library}, {"parts", component.parts}, {"run", component.run}});
  }
  return Json{Json::Object{{"driver", plan.driver},
                           {"runtime", plan.runtime},
                           {"nvrtc", plan.nvrtc},
                           {"components", components},
                           {"cublas", plan.cublas},
                           {"others", plan.others},
                           {"optional", plan.optional},
                           {"targets", texts_of(plan.targets)},
                           {"device", plan.device},

                           {"multiply", plan.multiply},
                           {"bench", plan.bench},
                           {"skip_busy_gpu", plan.skip_busy_gpu},
                           {"busy", plan.busy}}}
      .dump();
}

std::optional<ProbePlan> parse_plan(std::string_view text) {
  const Json json = Json::parse(text).value_or(Json{});
  ProbePlan plan{.driver = json["driver"].text(),
                 .runtime = json["runtime"].text(),
                 .nvrtc = json["nvrtc"].text(),

                 .cublas = json["cublas"].text(),
                 .others = texts_of(json["others"]),
                 .optional = texts_of(json["optional"]),
                 .targets = versions_of(json["targets"]),
                 .device = static_cast<int>(json["device"].integer()),

                 .multiply = json["multiply"].is_true(),
                 .bench = json["bench"].is_true(),
                 .skip_busy_gpu = json["skip_busy_gpu"].is_true(),
                 .busy = texts_of(json["busy"])};
  for (const auto& [key, component] : json["components"].members()) {
    if (const ComponentKind* kind = find_kind(key)) {
      plan.components[kind] = {component["library"].text(), texts_of(component["parts"]),
                               component["run"].is_true()};
    }
  }
  return plan.runtime.empty() ? std::nullopt : std::optional{plan};
}

} // namespace cudaenv
