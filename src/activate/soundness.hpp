// Whether the programs and libraries that would really run are the selection's own.
#pragma once

#include "activate/activation.hpp"

namespace cudaenv {

/// Throws if the selection's nvcc was lost or replaced, or its cuDNN has lost a part. Returns warnings for
/// what may be meant, such as a toolkit that never had a compiler.
Strings check_soundness(const Host& host, const Store& store, const Activation& activation);

} // namespace cudaenv
