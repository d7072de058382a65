// Changing a pin or the default.
#pragma once

#include "ops/check.hpp"

namespace cudaenv {

/// What the pin file sets; nothing if there is no such file.
Choices choices_in(const Path& file);

enum class Spelling {
  as_typed,
  portable, ///< major.minor unless more was typed, and never a name that only this machine knows
};

/// What to write into `file` for these choices, once the pin that results has been met and verified.
Choices checked_edit(const Context& context, const Path& file, Choices typed, Spelling spelling,
                     CheckOptions check);

} // namespace cudaenv
