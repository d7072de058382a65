// Python environments, read from their files. Python is never run.
#pragma once

#include "host/host.hpp"
#include "model/version.hpp"

namespace cudaenv {

struct PythonEnvironment {
  Path prefix;
  Path site_packages; ///< may be empty
  bool activated = false;
};

/// The environment at a prefix, such as a venv's folder.
PythonEnvironment python_environment_at(const Path& prefix, bool activated);

/// The virtual environment in whose bin folder the program lies.
std::optional<Path> venv_of_program(const Path& program);

/// UV_PROJECT_ENVIRONMENT, or else ".venv".
std::string project_venv_name(const Environment& environment);

/// The activated environment or the venv on PATH, else UV_PROJECT_ENVIRONMENT, else the nearest .venv.
std::optional<PythonEnvironment> find_python_environment(const Host& host);

/// The library folders of its NVIDIA wheels for one CUDA major.
Paths wheel_library_folders(const PythonEnvironment& python, int cuda_major);

/// The CUDA that its PyTorch was built for, from torch/version.py.
std::optional<Version> torch_cuda_version(const PythonEnvironment& python);

} // namespace cudaenv
