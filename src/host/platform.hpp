// Which of the manifests' platforms a machine takes.
#pragma once

#include "host/jetson.hpp"

namespace cudaenv {

struct Platform {
  std::string machine; ///< as uname gives it
  std::optional<Jetson> jetson;

  static Platform of(const Host& host);

  /// The manifests' name for it: "linux-x86_64", "linux-sbsa", or "linux-aarch64" for a Jetson.
  std::string name() const;

  /// The names whose builds for that CUDA run on it, best first.
  Strings names_for(const Version& cuda) const;
};

} // namespace cudaenv
