#pragma once

#include "hook/shell_update.hpp"

namespace cudaenv {

/// Why a shell is being brought up to date.
enum class Occasion {
  quiet,   ///< in a script or a subshell, which hears only of an unmet pin
  start,   ///< the hook was loaded
  change,  ///< the folder changed, or a cudaenv command ended
  checked, ///< a command ended that reports any verdict that it finds
  prompt,
  use,
};

/// Says on stderr what this shell has not been told yet, and notes that in the new environment's record.
void print_notices(const Host& host, ShellUpdate& update, Occasion occasion);

} // namespace cudaenv
