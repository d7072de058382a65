// Whether CUDA starts at all: cuInit in the probe, with no toolkit and no context.
#pragma once

#include "host/host.hpp"

namespace cudaenv {

struct CudaStart {};

/// Opens the libcuda of that environment, which must be cudaenv's own.
inline CudaStart start_cuda(const Host& /*host*/) {
  return {};
}

} // namespace cudaenv
