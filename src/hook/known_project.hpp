// Which project a command records, so that `prune` keeps what its pin selects.
#pragma once

#include "registry/store.hpp"
#include "select/pin.hpp"

namespace cudaenv {

/// Records the project of what `current_request` gave, whether its pin is met, unmet or overridden.
void remember_project_of(const Host& host, const Store& store, const Pin& pin);

/// Reads the nearest pin, and records its project. One that cannot be read leaves the record as it was.
void remember_nearest_project(const Host& host, const Store& store);

} // namespace cudaenv
