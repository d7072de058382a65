#pragma once

#include "cli/command.hpp"

namespace cudaenv {

/// `doctor --run -- COMMAND...`. It ends the process as the command ended, and throws only before that
/// starts.
Exit run_and_explain(const Invocation& call);

} // namespace cudaenv
