#pragma once

#include "activate/activation.hpp"

namespace cudaenv {

/// What would still make a build use another CUDA after this switch: a stray nvcc, a CMake cache, PyTorch's
/// own or JAX's.
Strings switch_warnings(const Host& host, const Activation& activation);

/// The one of those that matters to any command: the selection has no nvcc, and PATH has another's.
std::optional<std::string> warning_of_other_nvcc(const Activation& activation);

} // namespace cudaenv
