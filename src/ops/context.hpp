#pragma once

#include "registry/store.hpp"

namespace cudaenv {

/// What every operation runs in.
struct Context {
  Host host;
  Store store;
};

} // namespace cudaenv
