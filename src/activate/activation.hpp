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
  Strings warnings;        ///< about another copy's files that a build would get
  Strings notes;           ///< what the user should be told
  Strings routine_notes;   ///< what the wheels did as they should: news once, and noise in a job's log

  /// The selection as programs get it.
  Selection in_effect() const { return with_wheels(selection, fit); }
};

/// Throws if its view cannot be made, or if it is damaged so that another copy's files would run.
Activation activate(const Host& host, const Store& store, Selection selection);

/// Without that second check, for the probe, which can tell more.
Activation activate_as_it_is(const Host& host, const Store& store, Selection selection);

/// The environment with any selection undone.
Environment deactivate(const Environment& environment);

} // namespace cudaenv
