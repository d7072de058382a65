// What one mention says of CUDA. Pure.
#pragma once

#include "catalog/frameworks.hpp"
#include "model/component_kind.hpp"
#include "project/mention.hpp"

namespace cudaenv {

struct Clue {
  /// From the surest on.
  enum class Rank {
    release,   ///< cuda-toolkit, cuda-version
    runtime,   ///< the runtime's own package
    build,     ///< +cu124, an index, a channel's label, an image
    framework, ///< the table's row for one release
    major,     ///< cupy-cuda12x
    guess,     ///< a range, in which a resolver will pick the newest
    stray,     ///< another NVIDIA package, which projects for any CUDA pull in
    bound,     ///< CMake's minimum, pixi's driver
  };
  enum class Brings { nothing, wheels, torch, conda };

  Rank rank = Rank::guess;
  Version cuda; ///< major.minor, or only the major; may be empty
  Brings brings = Brings::nothing;
  std::string subject; ///< "torch 2.5.1"
  std::string file;
  int line = 0;
  std::optional<FrameworkRelease> framework;
};

/// Nothing if the mention has no bearing on CUDA.
std::optional<Clue> clue_in(const Mention& mention);

/// The framework that a package is, whatever it was built for. Of a range it is the newest known release.
std::optional<FrameworkRelease> framework_in(const Mention& package);

/// The kind of component that it is or names; null if none.
const ComponentKind* component_in(const Mention& mention);

/// Whether the package depends on PyTorch, as is known of the most common ones.
bool implies_torch(const Mention& package);

/// The major.minor of PyTorch that the newest release in a bounded range of it requires. Empty if unknown.
Version torch_required_by(const Mention& package);

/// Whether it runs nvcc, to be installed or later.
bool needs_nvcc(const Mention& mention);
bool brings_nvcc(const Mention& mention);

/// The newest known major.minor of that major. Any other version is given back.
Version newest_series_of(const Version& cuda);

} // namespace cudaenv
