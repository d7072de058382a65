// Selection -> what this host and this shell add to it.
#pragma once

#include "fit/rival_headers.hpp"
#include "host/compiler.hpp"
#include "model/selection.hpp"
#include "python/environment.hpp"

namespace cudaenv {

/// What a Python environment's NVIDIA wheels mean for a selection. The default is: no wheels.
struct Wheels {
  Paths libraries;              ///< go in front of the selection's
  ByKind<Component> components; ///< take the place of the selection's
  bool untrusted = false;       ///< the environment is not activated, so no library folders are added at all
  bool serve_xla = false;       ///< they bring their own ptxas and libdevice

  /// The kinds that were paired unasked and stay out, each with the folder of the project's own copy.
  ByKind<Path> keep_out;

  /// Whether they decide which library folders are listed.
  bool matter() const { return untrusted || !libraries.empty() || !keep_out.empty(); }
};

/// The default adds nothing, which is right for whatever is exported to other hosts.
struct HostFit {
  std::optional<Gcc> compiler; ///< for nvcc, where the default gcc is too new
  std::optional<PythonEnvironment> python;
  Wheels wheels;
  RivalHeaders rival_headers;
};

HostFit fit_to_host(const Host& host, const Selection& selection);

/// The copies that a view holds. Behind a wheel's copy, ours would still supply any library that the wheel
/// lacks. So the wheel's takes its place, except that for cuDNN, as in release 1.0, none does.
ByKind<Component> view_components(const Selection& selection, const HostFit& fit);

/// The selection as programs get it, with the wheels' copies in place of its own.
Selection with_wheels(Selection selection, const HostFit& fit);

} // namespace cudaenv
