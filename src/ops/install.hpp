// Installing: asking cudaenv-install for what is missing, and then registering and verifying that.
#pragma once

#include "model/gpu.hpp"
#include "ops/check.hpp"
#include "ops/install_decision.hpp"

namespace cudaenv {

struct InstallOptions {
  bool agreed = false; ///< --yes
  CheckOptions check;
};

/// These return false if the installer failed, which it has then reported.
bool install_request(const Context& context, const InstallRequest& asked, InstallOptions options);
bool install_files(const Context& context, const Paths& files, InstallOptions options);

/// The toolkit that the shell, a pin or a default selects. A broken pin is no reason to stop an install.
std::optional<Toolkit> current_toolkit(const Context& context);

/// Runs the installer on our terminal and returns its answer. Nothing if it failed.
std::optional<Json> ask_installer(const Context& context, InstallOrder order, const Driver& driver);

} // namespace cudaenv
