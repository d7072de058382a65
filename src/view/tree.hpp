#pragma once

#include "fit/host_fit.hpp"
#include "registry/store.hpp"

namespace cudaenv {

/// A selection as one standard tree: the toolkit's own root where that serves, else a view.
struct Tree {
  Path root; ///< CUDA_HOME
  bool is_view = false;
  Paths programs;
  Paths libraries; ///< with CUPTI's folder
  Path wheels;     ///< the folder that stands for the wheels' library folders, if they need a view
  Paths stubs;
  Paths pkgconfig;
  Path nvcc; ///< empty without a compiler; a script where it hands nvcc another gcc
  bool has_libdevice = false;
};

/// Builds or mends the view, if the selection needs one.
Tree prepare_tree(const Host& host, const Store& store, const Selection& selection, const HostFit& fit);

/// The same for other hosts: with nothing of this one's fit, and never in a temporary folder.
Tree prepare_shared_tree(const Host& host, const Store& store, const Selection& selection);

} // namespace cudaenv
