// Which copy of each kind of component goes with a toolkit.
#pragma once

#include "model/selection.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

/// The copies of a kind inside a toolkit as they are on disk now, oldest first, with the names and builds
/// that the registry knows for them.
Components bundled_components(const Toolkit& toolkit, const ComponentKind* kind, const Entries& entries);

/// Gives the selection the copy that goes with its toolkit and request. Throws if a named one cannot be had,
/// or the best one is damaged.
void pair_component(Selection& selection, const ComponentKind* kind, const Entries& entries);

bool is_meant_by(const Spec& spec, const Component& component);

} // namespace cudaenv
