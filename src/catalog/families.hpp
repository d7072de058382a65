// Generations of GPUs.
#pragma once

#include "model/version.hpp"

namespace cudaenv {

struct GpuFamily {
  std::string name; ///< "Pascal"
  Version capability;
  Version first_driver; ///< a branch; may be empty
  Version last_driver;  ///< empty while new drivers still support it
};

/// By PCI device id, as four lower-case hexadecimal digits. Nothing if the id is unknown.
std::optional<GpuFamily> family_of_device(std::string_view id);

/// From "8.6", "sm_86" or a name such as "A100-SXM4-40GB" and "RTX 5090". Nothing if it is none of those.
std::optional<Version> parse_gpu(std::string_view text);

/// What `parse_gpu` takes, with the brand that people leave out: "GeForce RTX 5090" for "RTX 5090". Empty for
/// a compute capability.
std::string full_gpu_name(std::string_view text);

/// The first cuDNN with kernels for a GPU of that compute capability; empty for those before Volta.
Version first_cudnn_for(const Version& capability);

} // namespace cudaenv
