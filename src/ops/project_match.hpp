#pragma once
// A project's needs, held against this machine.

#include "catalog/match.hpp"
#include "ops/context.hpp"
#include "project/needs.hpp"

namespace cudaenv {

/// What `cudaenv match .` answers for these needs, with this host's driver and GPUs.
Match match_project(const Context& context, const Needs& needs);

} // namespace cudaenv
