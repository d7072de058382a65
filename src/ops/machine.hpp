// This machine, as the questions about what fits it need it.
#pragma once

#include "catalog/match.hpp"
#include "ops/context.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

/// With that driver, the GPUs that it or else the bus shows, and this home's cuDNNs and compat libraries.
MatchQuestion question_about_host(const Context& context, const Registry& registry, const Driver& driver);

} // namespace cudaenv
