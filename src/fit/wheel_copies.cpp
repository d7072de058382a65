#include "fit/host_fit.hpp"

namespace cudaenv {

ByKind<Component> view_components(const Selection& selection, const HostFit& fit) {
  ByKind<Component> components = selection.components;
  for (const auto& [kind, copy] : fit.wheels.components) {
    components[kind] = copy;
    if (kind->paired_unless_named) {
      components.erase(kind);
    }
  }
  return components;
}

Selection with_wheels(Selection selection, const HostFit& fit) {
  for (const auto& [kind, copy] : fit.wheels.components) {
    selection.components[kind] = copy;
  }
  return selection;
}

} // namespace cudaenv
