// The project that a command is run in.
#pragma once

#include "ops/context.hpp"
#include "project/needs.hpp"
#include "python/environment.hpp"

namespace cudaenv {

struct Project {
  Path folder;                             ///< of its files
  Path pin_file;                           ///< where its pin is, or would be
  std::optional<PythonEnvironment> python; ///< its own environment, or else the activated one
  bool owns_python = false;
  Version wheels; ///< the major.minor of that environment's runtime wheel; empty without one
};

/// A pin above the project's repository is not the project's own. `with_outer_pin` takes it all the same.
Project find_project(const Context& context, bool with_outer_pin = false);

/// What its files say, as its environment settles it. Throws if one is malformed.
Needs read_project_needs(const Context& context, const Project& project);

} // namespace cudaenv
