// Precedence: which of the shell, the project, the user and the site decides.
#pragma once

#include "registry/store.hpp"
#include "select/pin.hpp"

namespace cudaenv {

constexpr const char* k_version_variable = "CUDAENV_VERSION";
constexpr const char* k_libs_variable = "CUDAENV_LIBS";

/// The nearest pin from the working directory up.
std::optional<Path> find_pin(const Host& host);

/// The variables in which `use` keeps a shell's choices: CUDAENV_VERSION, one for each kind, and
/// CUDAENV_LIBS.
Strings choice_variables();

/// What those variables say. Throws on a bad value.
Choices shell_choices(const Environment& environment);

/// The environment with these choices in its variables. A new version resets all the others.
Environment with_choices(Environment environment, const Choices& choices);

/// The request in force, with `command_line` above all else. Throws on a bad pin or variable.
Pin current_request(const Host& host, const Store& store, const Choices& command_line = {});

/// Throws if a component was typed while the request leaves CUDA to the system, where it would do nothing.
/// Release 1.0 accepts a cuDNN there.
void require_toolkit_for(const Choices& typed, const Request& request);

} // namespace cudaenv
