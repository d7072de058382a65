// What a view holds: one standard tree of links to just the files of a toolkit and its components.
#pragma once

#include "fit/host_fit.hpp"
#include "layout/components.hpp"

namespace cudaenv {

struct ViewContents {
  NamedFiles links;                         ///< a path inside the view -> its target
  std::map<std::string, std::string> files; ///< a path inside the view -> its text
};

/// The fit's compiler is what the view's nvcc calls unless a build says -ccbin.
ViewContents plan_view(const Selection& selection, const HostFit& fit);

/// A text that changes whenever `plan_view` would give something else, at the cost of a few stats.
std::string view_stamp(const Selection& selection, const HostFit& fit);

} // namespace cudaenv
