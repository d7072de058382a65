// What the formats that carry a selection out of this shell, in a file, have in common.
#pragma once

#include "activate/changes.hpp"
#include "activate/formats/script.hpp"

namespace cudaenv {

/// Throws unless the value is one line of UTF-8 with none of the `forbidden` characters.
void require_quotable(std::string_view format, std::string_view variable, std::string_view value,
                      std::string_view forbidden = "");

/// Every variable of the selection, and what `after` changes of `before` besides.
std::vector<Assignment> whole_selection(const Environment& before, const Environment& after,
                                        const Changes& changes);

/// What stands in for "unset" where a format can only set. Nothing if any value would have a meaning, as an
/// empty CUDA_VISIBLE_DEVICES hides every GPU.
std::optional<std::string> neutral_value(std::string_view variable);

/// Whether a list's last entry wins, so that ours must follow any that we cannot set aside.
inline bool last_entry_wins(std::string_view variable) {
  return separator_of(variable) == ' ';
}

} // namespace cudaenv
