// The Python environments whose libraries this user lets cudaenv put on the loader's path. A clone can hold a
// .venv, and loading a library runs its code.
#pragma once

#include "registry/store.hpp"

namespace cudaenv {

/// False again once the environment is deleted and another is made or cloned in its place.
bool is_trusted(const Store& store, const Path& prefix);

/// Whether this user has ever trusted one. It spares a switch the search for them.
bool trusts_any(const Store& store);

void trust(const Store& store, const Path& prefix);

} // namespace cudaenv
