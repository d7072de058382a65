// Jupyter's kernel specs, read as Jupyter reads them.
#pragma once

#include "python/environment.hpp"

namespace cudaenv {

/// The user's own folder of Jupyter data. Nothing if no variable tells where it is.
std::optional<Path> jupyter_data_folder(const Host& host);

struct JupyterKernel {
  std::string name;
  Path file;                        ///< its kernel.json
  Environment::Variables variables; ///< what it sets, as written
};

/// The kernels that start this Python directly, for a server that runs in it.
std::vector<JupyterKernel> kernels_of(const Host& host, const PythonEnvironment& python);

/// The environment in which a server with this one starts the kernel.
Environment kernel_environment(const Environment::Variables& variables, const Environment& server);

} // namespace cudaenv
