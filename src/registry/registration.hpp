// Getting toolkits and components into the registry, and out of it. No file of theirs is touched.
#pragma once

#include "registry/registry.hpp"

namespace cudaenv {

/// Why nothing in this folder can be registered; nothing if it can.
std::optional<std::string> why_unregistrable(const Path& root);

/// Registers what the folder holds, even if it was removed before, and returns those entries.
/// `name` goes to its toolkit, or else the newest copy of its first kind of component. Throws if it holds
/// neither.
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

/// The entries that a name, or a version that fits only one, stands for. A component's version follows its
/// kind, as in "nccl-2.21". A toolkit comes with the components inside it. Throws if there is none, or
/// several.
Entries entries_named(const Registry& registry, std::string_view name);

enum class Rescans { skip_it, may_find_it };

/// Takes the entries out of the user's registry.
void unregister(const Store& store, const Entries& entries, Rescans rescans);

} // namespace cudaenv
