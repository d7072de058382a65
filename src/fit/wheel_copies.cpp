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
  std::erase_if(components, [&](const auto& held) { return fit.wheels.keep_out.contains(held.first); });
  return components;
}

Selection with_wheels(Selection selection, const HostFit& fit) {
  for (const auto& [kind, copy] : fit.wheels.components) {
    selection.components[kind] = copy;
  }
  std::erase_if(selection.components,
                [&](const auto& held) { return fit.wheels.keep_out.contains(held.first); });
  return selection;
}

} // namespace cudaenv
