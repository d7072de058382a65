// Request -> Selection. It never consults the GPU, so one pin means the same on every node.
#pragma once

#include "model/selection.hpp"
#include "registry/registry.hpp"

namespace cudaenv {

/// Whether the spec is its name, or a prefix of its release or of its build numbers.
bool fits(const Toolkit& toolkit, const Spec& spec);

/// The toolkits that fit the spec, best first: an exact name; then those with a compiler; then the newest.
std::vector<Toolkit> rank_toolkits(const Entries& entries, const Spec& spec);

/// A registered toolkit as it is on disk now, with its parts. Nothing if it is absent here, or is another
/// version.
std::optional<Toolkit> recheck(const Host& host, const Toolkit& registered);

/// Meets the request from these entries, each rechecked on disk. Throws, naming the cure, if it cannot.
Selection resolve_among(const Host& host, const Entries& entries, const Request& request);

/// Nothing for `system`. If the registry cannot meet the request, it searches the machine again before it
/// throws.
std::optional<Selection> resolve(const Host& host, const Store& store, const Request& request);

/// The same, for a command that needs a toolkit. Throws for `system`.
Selection resolve_to_toolkit(const Host& host, const Store& store, const Request& request);

} // namespace cudaenv
