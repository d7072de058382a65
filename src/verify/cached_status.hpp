// What the hook asks of verification. It runs at every switch, so it never waits and never throws.
#pragma once

#include "activate/activation.hpp"

namespace cudaenv {

/// What the verdict cache holds for a selection on this host.
struct CachedStatus {
  bool wants_probe = false; ///< there is no verdict, and no probe is under way
  std::string problem;      ///< one line with the cause, if it failed or cannot run here
  bool is_fresh = false;    ///< that was found a moment ago
};

CachedStatus cached_status(const Host& host, const Store& store, const Activation& activation);

/// Starts one detached probe for the fingerprint. If its verdict is bad, open shells learn of it at a later
/// prompt.
void probe_in_background(const Host& host, const Store& store, const Activation& activation);

} // namespace cudaenv
