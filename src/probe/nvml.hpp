#pragma once

#include "model/gpu.hpp"
#include "probe/library.hpp"

namespace cudaenv {

/// Throws a Failure if NVML does not start. What a GPU will not tell is left at its default.
Driver ask_nvml(const Library& nvml);

/// The numbers of the GPUs that are in MIG mode and have no instance.
std::vector<unsigned> find_empty_mig_gpus(const Library& nvml);

} // namespace cudaenv
