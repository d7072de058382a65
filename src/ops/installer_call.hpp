// Running cudaenv-install.
#pragma once

#include "model/gpu.hpp"
#include "ops/context.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

/// The sources to ask, in order: the one that --from names, or else those of the configuration, or else
/// NVIDIA.
std::vector<SourceId> sources_to_ask(const Context& context, std::optional<SourceId> named);

/// Runs the installer on our terminal and returns its answer. Nothing if it failed.
std::optional<Json> ask_installer(const Context& context, InstallOrder order, const Driver& driver);

} // namespace cudaenv
