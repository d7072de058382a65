// What is known of each cuDNN release.
#pragma once

#include "model/version.hpp"

#include <vector>

namespace cudaenv {

/// One release as built for one CUDA.
struct CudnnBuild {
  Version version;        ///< 8.9.7
  Version cuda;           ///< 10.2, or 11 for a build that serves the whole major
  Version min_capability; ///< the oldest GPU that it runs on
  bool in_redist = false; ///< NVIDIA's redistributables have a manifest for it
};

/// The known builds that suit the toolkit, oldest first.
std::vector<CudnnBuild> cudnn_builds_for(const Version& cuda);

/// The sub-libraries that every whole cuDNN of that major has, each after those that it needs.
std::vector<std::string> cudnn_parts(int major);

/// Earlier releases have cuBLAS built in.
inline Version first_cudnn_needing_cublas() {
  return {8, 3};
}

/// The sonames of the cuBLAS libraries that the release needs of that toolkit.
std::vector<std::string> cudnn_blas_sonames(const Version& cudnn, const Version& cuda);

/// The oldest GPU that the release runs on with that toolkit; nothing if the pair is unknown.
std::optional<Version> cudnn_min_capability(const Version& cudnn, const Version& cuda);

} // namespace cudaenv
