#pragma once

#include "activate/activation.hpp"

namespace cudaenv {

/// What would still make a build use another CUDA after this switch: a stray nvcc, a CMake cache, PyTorch's
/// own or JAX's.
Strings switch_warnings(const Host& host, const Activation& activation);

} // namespace cudaenv
