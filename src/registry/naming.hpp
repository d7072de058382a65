#pragma once

#include "registry/registry.hpp"

namespace cudaenv {

/// A free name for a new entry. What cudaenv installed is named after its folder.
std::string choose_name(const Toolkit& toolkit, const Store& store,
                        const std::function<bool(const std::string&)>& taken);
std::string choose_name(const Component& component, const Store& store,
                        const std::function<bool(const std::string&)>& taken);

/// Throws unless a user may give an entry this name.
void check_name(const std::string& name);

} // namespace cudaenv
