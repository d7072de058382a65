// Getting toolkits and cuDNNs into the registry, and out of it. No file of theirs is touched.
#pragma once

#include "registry/registry.hpp"

namespace cudaenv {

/// Why nothing in this folder can be registered; empty if it can.
std::string why_unregistrable(const Path& root);

/// Registers what the folder holds, even if it was removed before, and returns those entries.
/// `name` goes to its toolkit, or else its newest cuDNN. Throws if it holds neither.
Entries add_folder(const Host& host, const Store& store, const Path& folder,
                   const std::optional<std::string>& name);

struct Scan {
  Entries added;
  Registry visible; ///< as `visible_registry` would now give it
};

enum class Saving {
  required,
  if_possible, ///< without waiting: a root that is busy or read-only is no obstacle
  never,       ///< for a command that promises to change nothing
};

/// Searches this host and registers what is new. Entries that are absent here stay: homes are shared.
Scan scan(const Host& host, const Store& store, Saving saving);

/// The entries that a name, or a version that fits only one, stands for. A toolkit comes with the cuDNNs
/// inside it. Throws if there is none, or several.
Entries entries_named(const Registry& registry, std::string_view name);

enum class Rescans { skip_it, may_find_it };

/// Takes the entries out of the user's registry.
void unregister(const Store& store, const Entries& entries, Rescans rescans);

} // namespace cudaenv
