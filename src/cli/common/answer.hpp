#pragma once

#include "cli/command.hpp"

namespace cudaenv {

/// Prints a query's one value: for --json under `field`, else on a line, byte for byte unless a terminal
/// reads it.
Exit print_answer(const Invocation& call, const std::string& field, const std::string& value);

} // namespace cudaenv
