#pragma once

#include "cli/command.hpp"
#include "model/request.hpp"
#include "protocol/install_plan.hpp"

namespace cudaenv {

/// `install --list`: the toolkits, and the components for the chosen or else the current one.
Exit list_releases(const Invocation& call, const Choices& choices, std::optional<SourceId> source);

} // namespace cudaenv
