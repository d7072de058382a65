// The command of uv, Poetry, pixi or pip that makes a project's environment. Pure.
#pragma once

#include "project/mention.hpp"

namespace cudaenv {

/// From the file that decided, or else from the first that makes one. It installs `option` too, and adds
/// `package` if that is not empty. Empty if no one command does.
std::string environment_command(std::vector<const ProjectFile*> files, const Path& decider,
                                const ProjectOption& option, const std::string& package);

} // namespace cudaenv
