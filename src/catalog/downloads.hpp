// What NVIDIA's server has, as far as the tables know.
#pragma once

#include "model/version.hpp"
#include "util/text.hpp"

namespace cudaenv {

/// A release in the redistributables, or else a file from the tables of older ones.
struct Release {
  Version version;
  std::string url; ///< empty if it has a manifest, as is the checksum
  std::string sha256;
};
using Releases = std::vector<Release>;

/// The platform that the tables of frameworks and of old cuDNNs describe.
constexpr std::string_view k_x86_platform = "linux-x86_64";

/// Earlier manifests exist, but hold no toolkit.
bool has_toolkit_manifest(const Version& release);

/// The toolkits from before the redistributables, oldest first.
Releases runfiles_for(std::string_view platform);

/// For each cuDNN from before the redistributables, the x86-64 build that is nearest to the toolkit.
Releases old_cudnns(const Version& cuda);

/// Whether a plain `install` of that major.minor finds something to download, on x86-64.
bool can_download_toolkit(const Version& cuda);
bool can_download_cudnn(const Version& cudnn, const Version& cuda);

} // namespace cudaenv
