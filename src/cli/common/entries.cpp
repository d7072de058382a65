#include "cli/common/entries.hpp"

#include "catalog/kinds.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {

Json::Object json_of(const Toolkit& toolkit) {
  return {{"name", toolkit.name},
          {"version", toolkit.version.text()},
          {"root", toolkit.root},
          {"layout", name_of(toolkit.layout)},
          {"compiler", toolkit.compiler}};
}

Json::Object json_of(const Component& component) {
  return {{"name", component.name},
          {"version", component.version.text()},
          {"root", component.root},
          {"cuda_major", component.cuda.empty() ? Json() : Json(component.cuda.major())}};
}

Json::Object json_with_kind(const Component& component) {
  Component padded = component;
  padded.version = {component.version.major(), component.version.minor(), component.version.part(2)};
  Json::Object members{{"kind", component.kind->key}};
  append_all(members, json_of(padded));
  return members;
}

Json::Array json_of(const Components& components) {
  Json::Array objects;
  std::ranges::transform(components, std::back_inserter(objects), json_with_kind);
  return objects;
}

Json::Object toolkits_and_cudnns(const Entries& entries) {
  const auto array = [](const auto& list) {
    Json::Array objects;
    std::ranges::for_each(list, [&](const auto& entry) { objects.emplace_back(json_of(entry)); });
    return objects;
  };
  return {{"toolkits", array(entries.toolkits)}, {"cudnn", array(of_kind(entries.components, cudnn_kind()))}};
}

Json::Object json_of(const Entries& entries) {
  Json::Object members = toolkits_and_cudnns(entries);
  members.emplace_back("components", json_of(entries.components));
  return members;
}

void say_entries(std::string_view verb, const Entries& entries) {
  for (const Toolkit& toolkit : entries.toolkits) {
    say(fmt::format("{} CUDA {} at {} as {}", verb, toolkit.version.text(), toolkit.root.string(),
                    toolkit.name));
  }
  for (const Component& component : entries.components) {
    say(fmt::format("{} {} at {} as {}", verb, describe(component), component.root.string(), component.name));
  }
}

} // namespace cudaenv
