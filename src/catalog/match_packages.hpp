// `match` for installed packages that use CUDA and are no framework. Pure.
#pragma once

#include "catalog/match.hpp"

namespace cudaenv {

struct PackageNeed {
  std::string title;
  std::optional<Framework> framework; ///< whose process it is loaded into
  std::vector<Version> toolkits;      ///< each major.minor whose libraries serve it, newest first
  Version cudnn;                      ///< the major that it needs and the environment lacks; may be empty
  bool has_libraries = false;         ///< wheels or conda bring all that it needs
};

/// A package that compiles with a toolkit's compiler while it runs.
struct CompilerNeed {
  std::string title;
  std::string tool;              ///< "nvcc" or "NVVM"
  std::vector<Version> toolkits; ///< those whose tool serves it on this machine
};

struct PackageNeeds {
  std::vector<PackageNeed> libraries;
  std::vector<CompilerNeed> compilers;
};

Match match_with_packages(const MatchQuestion& question, const PackageNeeds& packages);

} // namespace cudaenv
