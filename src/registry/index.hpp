#pragma once

#include "registry/registry.hpp"

namespace cudaenv {

/// The visible components, and the visible toolkits that `wanted` picks by name, version and build.
/// They come from a flat copy in the cache, because parsing the TOML would be most of a switch's time.
Entries indexed_entries(const Store& store, const std::function<bool(const Toolkit&)>& wanted);

} // namespace cudaenv
