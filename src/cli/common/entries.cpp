#include "cli/common/entries.hpp"

#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {

Json::Object json_of(const Toolkit& toolkit) {
  return {{"name", toolkit.name},
          {"version", toolkit.version.text()},
          {"root", toolkit.root},
          {"layout", toolkit.layout},
          {"compiler", toolkit.compiler}};
}

Json::Object json_of(const Cudnn& cudnn) {
  return {{"name", cudnn.name},
          {"version", cudnn.version.text()},
          {"root", cudnn.root},
          {"cuda_major", cudnn.cuda.empty() ? Json() : Json(cudnn.cuda.major())}};
}

Json::Object json_of(const Entries& entries) {
  const auto array = [](const auto& list) {
    Json::Array objects;
    std::ranges::for_each(list, [&](const auto& entry) { objects.emplace_back(json_of(entry)); });
    return objects;
  };
  return {{"toolkits", array(entries.toolkits)}, {"cudnn", array(entries.cudnns)}};
}

void say_entries(std::string_view verb, const Entries& entries) {
  for (const Toolkit& toolkit : entries.toolkits) {
    say(fmt::format("{} CUDA {} at {} as {}", verb, toolkit.version.text(), toolkit.root.string(),
                    toolkit.name));
  }
  for (const Cudnn& cudnn : entries.cudnns) {
    say(fmt::format("{} cuDNN {} at {} as {}", verb, cudnn.version.text(), cudnn.root.string(), cudnn.name));
  }
}

} // namespace cudaenv
