#pragma once

#include "model/selection.hpp"
#include "registry/store.hpp"
#include "util/error.hpp"

namespace cudaenv {

/// config.toml: the site's settings with the user's on top.
struct Config {
  bool verify = true;     ///< probe before a switch
  int probe_seconds = 60; ///< the probe's time limit
  Libs libs = Libs::automatic;

  bool compat = true; ///< a node may use a compat library

  Strings sources;  ///< "nvidia", "conda" and "pip", in the user's order; empty if it is not set
  Paths search;     ///< further folders for scans: the user's, then the site's
  Strings warnings; ///< about lines that were ignored, with file and line

  /// The settings that may have been given in a way that cannot be read. They have their defaults.
  std::map<std::string, Error, std::less<>> unreadable;

  /// Throws if the setting is among those, for a command that must not guess it.
  const Config& require(std::string_view setting) const;
};

/// A line that is damaged, or has a value of the wrong type, costs only its own setting.
Config read_config(const Host& host, const Store& store);

} // namespace cudaenv
