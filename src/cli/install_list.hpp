#pragma once

#include "cli/command.hpp"
#include "model/request.hpp"

namespace cudaenv {

/// `install --list`: the toolkits, and the components for the chosen or else the current one.
Exit list_releases(const Invocation& call, const Choices& choices);

} // namespace cudaenv
