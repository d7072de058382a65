#include "activate/formats/docker.hpp"

#include "activate/formats/common.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// For use between double quotes.
std::string escaped(std::string_view variable, std::string_view value) {
  require_quotable("a Dockerfile", variable, value);
  return replace_all(replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""), "$", "\\$");
}

} // namespace

std::string format_docker(const Changes& changes) {
  std::string text;
  for (const auto& [variable, entries] : changes.lists) {
    const std::string separator(1, separator_of(variable));
    const std::string ours = escaped(variable, join(entries, separator));
    // The separator comes only with the image's own value, because an empty entry means the current folder.
    text += last_entry_wins(variable)
                ? fmt::format("ENV {0}=\"${{{0}:+${0}{1}}}{2}\"\n", variable, separator, ours)
                : fmt::format("ENV {0}=\"{2}${{{0}:+{1}${0}}}\"\n", variable, separator, ours);
  }
  for (const auto& [variable, value] : changes.scalars) {
    text += fmt::format("ENV {}=\"{}\"\n", variable, escaped(variable, value));
  }
  for (const auto& [variable, value] : changes.defaults) {
    text += fmt::format("ENV {0}=\"${{{0}:-{1}}}\"\n", variable, escaped(variable, value));
  }
  return text;
}

} // namespace cudaenv
