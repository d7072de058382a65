#pragma once

#include "ops/context.hpp"
#include "registry/registry.hpp"

#include <functional>

namespace cudaenv {

/// Whether a tree is the folder, or a view with files of it.
bool leads_into(const Path& tree, const Path& folder);

/// Takes the named entries out of the registry and of later scans, and returns them. Their files stay.
Entries remove_entries(const Context& context, const std::string& name);

/// Deletes what cudaenv installed in a folder, with its entries and views, and returns it. Nothing is deleted
/// unless `confirmed` says yes to that folder.
Path uninstall(const Context& context, const std::string& name,
               const std::function<bool(const Path&)>& confirmed);

} // namespace cudaenv
