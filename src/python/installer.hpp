// Which tool looks after a Python environment's packages.
#pragma once

#include "python/environment.hpp"

namespace cudaenv {

struct PythonInstaller {
  enum class Tool { pip, uv, poetry, conda };

  Tool tool = Tool::pip;
  Path python = "python3";
  Path prefix;
  Path project;                ///< where uv or Poetry has a lock, which would undo a change that is not in it
  Strings from_conda;          ///< the packages that conda installed; pip has the others
  std::string conda = "conda"; ///< or mamba or micromamba, whichever is here
};

/// Such an environment has no pip.
bool is_made_by_uv(const Path& prefix);

PythonInstaller find_installer(const Host& host, const PythonEnvironment& python);

} // namespace cudaenv
