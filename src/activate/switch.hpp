// Undo, then apply. Pure: the disk is seen only through `Owner`.
#pragma once

#include "activate/changes.hpp"
#include "util/environment.hpp"

#include <functional>

namespace cudaenv {

/// The root of the toolkit, or of the copy of one of these kinds, that a folder serves; see `owning_root`.
using Owner = std::function<std::optional<Path>(const Path&, const ComponentKinds&)>;

/// Every variable that a switch may set or set aside, but for the tuning ones. The hook watches these.
const Strings& managed_variables();

struct Switched {
  Environment environment;
  Strings notes; ///< what the user should be told
};

/// Undoes what the environment's record holds, applies `changes`, and records that.
Switched switch_environment(Environment environment, const Changes& changes, const Owner& owner);

} // namespace cudaenv
