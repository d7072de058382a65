#pragma once

#include "activate/activation.hpp"
#include "verify/verdict.hpp"

#include <chrono>

namespace cudaenv {

/// Builds data/probe.cu with the selection's nvcc and the host compiler, and runs it if there is a GPU.
Stage check_compiler(const Activation& activation, const std::optional<Gpu>& gpu, std::chrono::seconds limit);

} // namespace cudaenv
