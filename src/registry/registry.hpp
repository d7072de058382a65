#pragma once

#include "model/component.hpp"
#include "model/toolkit.hpp"
#include "registry/store.hpp"

#include <functional>

namespace cudaenv {

/// In a registry they have names, no two alike, and toolkits have no `parts`.
struct Entries {
  std::vector<Toolkit> toolkits;
  Components components;

  bool empty() const { return toolkits.empty() && components.empty(); }
  bool has_name(std::string_view name) const;
  Strings names() const; ///< the toolkits' first
};

struct Registry : Entries {
  Paths removed;              ///< roots of toolkits, and libraries of components, that scans leave out
  Strings unknown_components; ///< entries of kinds that a later release added, as text to write back
  std::string unknown_tables; ///< what such a release added to registry.toml, likewise
};

/// A root's registry; empty if it has none. Throws if a file is damaged or of a newer format.
Registry read_registry(const Path& root);

/// The site's registry. Nothing, with a warning, if it cannot be read: its users cannot mend it.
std::optional<Registry> read_site_registry(const Store& store);

/// `user`, followed by those of the site's entries that it neither shadows nor has removed.
Registry with_site(Registry user, const Store& store);

/// What this user can select from.
Registry visible_registry(const Store& store);

/// Reads the user's registry, lets `edit` change it, and stores it if it changed; all under the lock.
void edit_registry(const Store& store, const std::function<void(Registry&)>& edit);

/// The same without waiting. False if the root is busy or cannot be written.
bool try_edit_registry(const Store& store, const std::function<void(Registry&)>& edit);

} // namespace cudaenv
