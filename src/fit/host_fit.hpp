// Selection -> what this host and this shell add to it.
#pragma once

#include "fit/compat.hpp"
#include "fit/compiler.hpp"
#include "fit/math_header.hpp"
#include "fit/rival_headers.hpp"
#include "model/selection.hpp"
#include "python/environment.hpp"

namespace cudaenv {

/// What a Python environment's NVIDIA wheels mean for a selection. The default is: no wheels.
struct Wheels {
  Paths libraries;              ///< go in front of the selection's
  ByKind<Component> components; ///< take the place of the selection's
  bool untrusted = false;       ///< the environment may not run, so no library folders are added at all
  bool need_view = false; ///< of `libraries`, only the files with NVIDIA's names may go on the loader's path
  bool complete_toolkit =
      false;              ///< the view takes from them the headers and link names that its compiler lacks
  bool serve_xla = false; ///< they bring their own ptxas and libdevice

  /// The kinds that were paired unasked and stay out, each with the folder of the project's own copy.
  ByKind<Path> keep_out;

  /// Whether they decide which library folders are listed.
  bool matter() const { return untrusted || !libraries.empty() || !keep_out.empty(); }
};

/// The default adds nothing, which is right for whatever is exported to other hosts.
struct HostFit {
  CompilerFit compiler;
  std::optional<MathClash> math_clash; ///< the view then holds a corrected header
  std::optional<FoundCompat> compat;
  std::optional<PythonEnvironment> python;
  Wheels wheels;
  RivalHeaders rival_headers;

  /// Whether builds need something that only a view can hold.
  bool changes_builds() const { return compiler.substitute || math_clash; }
};

/// Throws if the request names a gcc that cannot be had.
HostFit fit_to_host(const Host& host, const Store& store, const Selection& selection);

/// Only its compiler and its header.
HostFit fit_for_builds(const Host& host, const Store& store, const Selection& selection,
                       Caching caching = Caching::use);

/// The copies that a view holds. Behind a wheel's copy, ours would still supply any library that the wheel
/// lacks. So the wheel's takes its place, except that for cuDNN, as in release 1.0, none does.
ByKind<Component> view_components(const Selection& selection, const HostFit& fit);

/// The selection as programs get it, with the wheels' copies in place of its own.
Selection with_wheels(Selection selection, const HostFit& fit);

} // namespace cudaenv
