// The places where tools keep a project's Python environments. No project file is read.
#pragma once

#include "host/host.hpp"

namespace cudaenv {

/// Below a project's folder, beside .venv: what shows that it has an environment of its own.
inline constexpr std::array k_environment_marks{"venv/pyvenv.cfg", "env/pyvenv.cfg", ".pixi/envs"};

/// The prefixes of the folder's venv and env, and of its environments of pixi and Poetry.
Paths environments_of_project(const Host& host, const Path& folder);

/// Whether the prefix is one of pixi's.
bool is_pixi_environment(const Path& prefix);

} // namespace cudaenv
