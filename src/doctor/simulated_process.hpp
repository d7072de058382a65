// What is judged: one process each, loaded on the model as it would load for real.
#pragma once

#include "doctor/loader.hpp"
#include "python/frameworks.hpp"

namespace cudaenv::doctor {

/// What it means if a lookup fails.
enum class Need {
  required,
  optional, ///< a part of the program, such as its profiler, does without
  none,     ///< we only wanted to see who wins, or another check speaks of it
};

struct SimulatedProcess {
  enum class Kind { environment, program, framework, wheels };

  Kind kind = Kind::environment;
  std::string title;
  Loader loader;
  std::vector<Need> needs; ///< one for each of the loader's lookups
  std::optional<InstalledFramework> framework;
  std::optional<FrameworkBuild> build;
  Version cuda;               ///< the major.minor that it was built for or runs on; may be empty
  bool cuda_is_floor = false; ///< it may be any later one of that major

  /// The first loaded library with this stem, such as "libcudnn".
  const Library* library(std::string_view stem) const;

  /// Whether it is linked against the driver's library, or opens it by name.
  bool needs_driver() const;
};

/// What every process's process starts from.
struct ProcessStart {
  const Host& host;
  const std::vector<CachedLibrary>& cache;
  Paths mapped; ///< of a process that already runs
};

/// Any program with no search path of its own, that uses this CUDA and whichever cuDNN it finds.
SimulatedProcess load_environment(const ProcessStart& start, const Version& cuda);

/// An executable or a plug-in, and what it names to open at run time.
SimulatedProcess load_program(const ProcessStart& start, const Path& program);

SimulatedProcess load_framework(const ProcessStart& start, const PythonEnvironment& python,
                                const InstalledFramework& framework);

/// NVIDIA's wheels, where no known framework uses them.
SimulatedProcess load_wheels(const ProcessStart& start, const PythonEnvironment& python);

} // namespace cudaenv::doctor
