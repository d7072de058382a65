// Asking cudaenv-install, which does the downloading.
#pragma once

#include "cli/command.hpp"
#include "model/gpu.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

/// Runs the installer on our terminal and returns its answer. Nothing if it failed, which it has then
/// reported.
std::optional<Json> ask_installer(const Invocation& call, InstallOrder order, const Driver& driver);

/// `install --list`.
Exit list_releases(const Invocation& call, const InstallOrder& order);

} // namespace cudaenv
