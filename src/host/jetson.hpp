// NVIDIA's Jetson boards, which have builds and a driver of their own.
#pragma once

#include "host/host.hpp"
#include "model/version.hpp"

namespace cudaenv {

struct Jetson {
  int release = 0; ///< of Jetson Linux: 35 for JetPack 5, 36 for 6, and from 38 for 7; 0 if unknown
  int chip = 0;    ///< the Tegra's number: 194 for Xavier, 234 for Orin, 264 for Thor; 0 if unknown

  /// Whether it runs the builds for Arm servers of that CUDA.
  bool takes_server_builds(const Version& cuda) const;
};

/// Nothing on any other machine.
std::optional<Jetson> find_jetson(const Host& host);

/// Whether this is a Jetson from before JetPack 7. The version of its module, such as 35.4.1 or 540.4.0, then
/// says nothing of the CUDA that it runs.
bool has_tegra_driver(const Host& host);

} // namespace cudaenv
