#pragma once

#include "cli/command.hpp"

namespace cudaenv {

/// What `cudaenv --help` prints.
std::string overview(const std::vector<Command>& commands);

/// The error for a word that names no command, with a guess at what was meant.
Error not_a_command(const std::vector<Command>& commands, const std::string& word);

} // namespace cudaenv
