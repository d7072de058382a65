// Follows a package's own search for the tools that it compiles with. Nothing is run.
#pragma once

#include "catalog/jit_packages.hpp"
#include "doctor/loader.hpp"
#include "python/environment.hpp"

namespace cudaenv::doctor {

/// What a search can see.
struct JitScene {
  const Host& host;
  const PythonEnvironment& python;
  const Loader* loader = nullptr; ///< without one, the loader's places are empty
};

struct InstalledJitPackage {
  const JitPackage* known;
  const Package* package;
  bool is_spared = false; ///< it has compiled kernels, or is told not to compile
};

std::vector<InstalledJitPackage> installed_jit_packages(const JitScene& scene);

/// The package's search for each of its tools, on a GPU of this compute capability, which may be empty.
std::vector<const JitSearch*> searches_for(const JitScene& scene, const InstalledJitPackage& installed,
                                           const Version& capability);

struct SearchResult {
  Path file;                       ///< empty if none was found
  const JitPlace* place = nullptr; ///< where it was found, or else the variable that ended the search
};

SearchResult follow_search(const JitScene& scene, const JitPlaces& places);

/// "CUDA_HOME", "site-packages" or a folder.
std::string describe(const JitScene& scene, const JitPlace& place);

/// The known toolkits whose tools would serve the package on all those GPUs, newest first.
std::vector<Version> toolkits_serving(const JitScene& scene, const InstalledJitPackage& installed,
                                      const std::vector<Version>& capabilities, const Version& driver);

/// The folder with this Python's Python.h, whether or not that is there.
Path python_include_folder(const PythonEnvironment& python);

} // namespace cudaenv::doctor
