// Which ptxas XLA runs. It is the compiler of JAX and TensorFlow, and needs one at run time.
#pragma once

#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

struct XlaPtxas {
  enum class Via { variable, wheel, flag, path };

  Path path;
  Via via;
};

bool has_xla(const SimulatedProcess& process);

/// The oldest CUDA whose ptxas serves the process.
Version least_ptxas(const SimulatedProcess& process);

/// The folder that --xla_gpu_cuda_data_dir names in XLA_FLAGS; empty if it is not there.
std::string flagged_xla_root(const SystemSnapshot& snapshot);

/// Nothing if the process has no XLA, or if none is named or on PATH.
std::optional<XlaPtxas> find_xla_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process);

/// The ptxas of NVIDIA's wheel for the process's CUDA, if that wheel is installed.
std::optional<Path> wheel_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process);

} // namespace cudaenv::doctor
