// The commands of pip, uv, Poetry, conda and the distributions' own tools. Pure.
#pragma once

#include "diagnosis/fix.hpp"
#include "host/distribution.hpp"
#include "python/installer.hpp"

namespace cudaenv {

/// Only `Run` and `ByHand` steps.
using PlainSteps = std::vector<std::variant<step::Run, step::ByHand>>;

PlainSteps commands_for(const step::ChangePackages& change, const PythonInstaller& installer);

PlainSteps commands_for(const step::InstallOnSystem& install, Distribution distribution, bool is_wsl);

} // namespace cudaenv
