#pragma once

#include "cli/command.hpp"

namespace cudaenv {

/// `doctor --run -- COMMAND...`
inline Exit run_and_explain(const Invocation& /*call*/) {
  return Exit::done;
}

} // namespace cudaenv
