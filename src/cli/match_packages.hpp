// What `match` reads from the installed packages that are no framework.
#pragma once

#include "catalog/match_packages.hpp"
#include "python/environment.hpp"

namespace cudaenv {

/// The environment with only the package or the console script of that name or path, and all that it depends
/// on. Nothing if the word names neither.
std::optional<PythonEnvironment> packages_behind(const Host& host, const std::string& word);

/// Those of the environment's `packages`.
PackageNeeds needs_of_packages(const Host& host, const PythonEnvironment& python,
                               const MatchQuestion& question);

} // namespace cudaenv
