#pragma once
// The projects that this user has worked in, so that `prune` knows what is in use.

#include "registry/store.hpp"

namespace cudaenv {

/// Records the folder of a pin. It costs one look at a file if that is known already, and never fails.
void remember_project(const Store& store, const Path& folder);

} // namespace cudaenv
