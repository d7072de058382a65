// What data/verify_main.py says of one framework.
#pragma once

#include "util/files.hpp"

namespace cudaenv {

struct FrameworkStep {
  /// In the order in which they run. `gradients` is a convolution with its gradients.
  enum class Kind { import, device, product, convolution, gradients, kernel };
  enum class State { begun, ok, skipped, failed };

  Kind kind = Kind::import;
  State state = State::begun;
  std::string detail; ///< the error's line, or why it was skipped
};

std::string_view name_of(FrameworkStep::Kind kind);
std::string_view name_of(FrameworkStep::State state);

struct FrameworkReport {
  std::string version;
  bool has_cuda = true; ///< false: a build for the CPU, or for another maker's GPUs
  std::string gpu;
  std::vector<FrameworkStep> steps;
  Paths cudnn; ///< the main libraries that were mapped, with links resolved

  /// What cuInit and cuDeviceGetCount gave, where the framework found no GPU and there is a libcuda.
  std::optional<int> driver_code;
  int driver_gpus = 0;

  bool finished = false;
};

/// Passes over lines that are not the script's.
FrameworkReport parse_framework_report(std::string_view output);

} // namespace cudaenv
