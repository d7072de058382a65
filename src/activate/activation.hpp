#pragma once

#include "activate/changes.hpp"

namespace cudaenv {

/// A selection, carried out on this host.
struct Activation {
  Selection selection;
  HostFit fit;
  Tree tree;
  Changes changes;
  Environment environment; ///< the host's, with any earlier selection undone and this one applied
  Strings notes;           ///< what the user should be told, as about wheels

  /// The selection as programs get it.
  Selection in_effect() const { return with_wheels(selection, fit); }
};

Activation activate(const Host& host, const Store& store, Selection selection);

/// The environment with any selection undone.
Environment deactivate(const Environment& environment);

} // namespace cudaenv
