// Whether CUDA starts at all: cuInit in the probe, with no toolkit and no context.
#pragma once

#include "host/host.hpp"

namespace cudaenv {

struct Driver;
struct StartFacts;

struct CudaStart {
  enum class Result {
    no_library,
    unloadable, ///< `detail` says why
    not_asked,  ///< `detail` says why
    started,
    failed,  ///< with `code`
    crashed, ///< `detail` says how
    hung,    ///< for `seconds`
  };

  Result result = Result::no_library;
  Path library; ///< with links resolved; may be empty
  int code = 0;
  std::string detail;
  int seconds = 0;
};

/// Opens the libcuda of that environment, which must be cudaenv's own. It waits a quarter of `probe_seconds`
/// for each GPU, and at most all of it.
CudaStart start_cuda(const Host& host);

/// For a cuInit that failed in that environment. `driver` is what NVML tells.
StartFacts read_start_facts(const Host& host, const Driver& driver);

} // namespace cudaenv
