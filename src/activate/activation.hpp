#pragma once

#include "activate/changes.hpp"
#include "python/environment.hpp"

namespace cudaenv {

/// A selection, carried out on this host.
struct Activation {
  Selection selection; ///< with a wheel's cuDNN, if that replaced ours
  Tree tree;
  Changes changes;
  Environment environment; ///< the host's, with any earlier selection undone and this one applied
  std::optional<PythonEnvironment> python;
  bool wheels_matter = false; ///< its NVIDIA wheels decided which library folders are listed
  Strings notes;              ///< what the user should be told, as about wheels
};

Activation activate(const Host& host, const Store& store, Selection selection);

/// The environment with any selection undone.
Environment deactivate(const Environment& environment);

} // namespace cudaenv
