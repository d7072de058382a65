// What a container withholds from CUDA, and how each runtime is told to give it. Pure.
#pragma once

#include "diagnosis/finding.hpp"
#include "host/container.hpp"

namespace cudaenv {

/// For a container in which NCCL may run on that many GPUs.
Findings judge_limits_for_nccl(const ContainerLimits& limits, std::size_t gpus,
                               const Environment& environment);

/// Whether NVIDIA_DRIVER_CAPABILITIES has told NVIDIA's container toolkit to leave libcuda out.
bool withholds_compute(const Environment& environment);

Fix start_with_compute(ContainerRuntime runtime);
Fix start_with_gpus(ContainerRuntime runtime);

/// A container cannot load a module or restart a service, so there a fix that needs root becomes words about
/// the host.
Fix on_the_host(const Fix& fix, const std::optional<ContainerRuntime>& container);

} // namespace cudaenv
