// Headers of another toolkit or copy in the system's include folders. nvcc searches the selection's first,
// but clang and plain g++ do not.
#pragma once

#include "host/host.hpp"
#include "model/selection.hpp"

namespace cudaenv {

struct RivalHeaders {
  bool of_toolkit = false;
  ByKind<Path> of_components;

  bool empty() const { return !of_toolkit && of_components.empty(); }
};

RivalHeaders find_rival_headers(const Host& host, const Toolkit& toolkit,
                                const ByKind<Component>& components);

} // namespace cudaenv
