// The driver and its GPUs, as NVML tells the probe. Without NVML, only the kernel module's version is known.
#pragma once

#include "model/gpu.hpp"
#include "registry/store.hpp"

namespace cudaenv {

/// Asks afresh, and includes memory in use and processes. Makes no context and changes no file.
Driver query_driver(const Host& host);

/// NVML's numbers of the GPUs that are in MIG mode and have no instance.
std::vector<int> query_empty_mig_gpus(const Host& host);

/// Versions, names and compute capabilities, remembered until the next boot or driver.
Driver known_driver(const Host& host, const Store& store);

} // namespace cudaenv
