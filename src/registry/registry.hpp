#pragma once

#include "model/cudnn.hpp"
#include "model/toolkit.hpp"
#include "registry/store.hpp"

#include <functional>

namespace cudaenv {

/// Toolkits and cuDNNs. In a registry they have names, no two alike, and toolkits have no `parts`.
struct Entries {
  std::vector<Toolkit> toolkits;
  std::vector<Cudnn> cudnns;

  bool empty() const { return toolkits.empty() && cudnns.empty(); }
  bool has_name(std::string_view name) const;
  Strings names() const; ///< the toolkits' first
};

struct Registry : Entries {
  Paths removed; ///< roots of toolkits, and libraries of cuDNNs, that scans leave out
};

/// A root's registry; empty if it has none. Throws if the file is damaged or of a newer format.
Registry read_registry(const Path& root);

/// `user`, followed by those of the site's entries that it neither shadows nor has removed.
Registry with_site(Registry user, const Store& store);

/// What this user can select from.
Registry visible_registry(const Store& store);

/// Reads the user's registry, lets `edit` change it, and stores it if it changed; all under the lock.
void edit_registry(const Store& store, const std::function<void(Registry&)>& edit);

/// The same without waiting. False if the root is busy or cannot be written.
bool try_edit_registry(const Store& store, const std::function<void(Registry&)>& edit);

} // namespace cudaenv
