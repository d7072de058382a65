#include "activate/formats/common.hpp"

#include "select/request.hpp"
#include "select/tuning.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {

void require_quotable(std::string_view format, std::string_view variable, std::string_view value,
                      std::string_view forbidden) {
  const std::size_t at = value.find_first_of(forbidden);
  if (at != std::string_view::npos || printable(value) != value) {
    throw Error{
        fmt::format("{} cannot quote the {} in {}: {}", format,
                    at != std::string_view::npos ? value.substr(at, 1) : "control character or invalid UTF-8",
                    variable, value),
        Hint{"give that folder or value a plainer spelling, or start programs with 'cudaenv exec'"}};
  }
}

std::vector<Assignment> whole_selection(const Environment& before, const Environment& after,
                                        const Changes& changes) {
  Strings names = variables_of(changes);
  append_all(names, choice_variables());
  return assignments(before, after, names);
}

std::optional<std::string> neutral_value(std::string_view variable) {
  if (contains(tuning_variables(), variable)) {
    return std::nullopt;
  }
  return variable == "LIBRARY_PATH" ? "/dev/null" : ""; // GCC reads an empty one as the current folder
}

} // namespace cudaenv
