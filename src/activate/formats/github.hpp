// GitHub Actions passes variables from step to step in two files. Neither can take anything away.
#pragma once

#include "activate/changes.hpp"
#include "util/environment.hpp"

namespace cudaenv {

struct GithubUpdate {
  std::string variables; ///< lines for $GITHUB_ENV
  std::string folders;   ///< lines for $GITHUB_PATH
  Strings warnings;      ///< what should have left the environment, and cannot
};

/// What gives later steps `selected`. `plain` is this step's environment, `current`, with no selection.
/// Pure. Throws on a value that is not one line.
GithubUpdate plan_github(const Environment& current, const Environment& plain, const Environment& selected,
                         const Changes& changes);

/// Appends to both of the files that the environment names, or to neither.
void append_to_github_files(const Environment& environment, const GithubUpdate& update);

} // namespace cudaenv
