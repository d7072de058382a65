// The frameworks of a Python environment, read from their files. None is imported.
#pragma once

#include "catalog/frameworks.hpp"
#include "python/packages.hpp"

namespace cudaenv {

struct InstalledFramework {
  FrameworkRelease release;
  std::string package;          ///< as pip knows it
  bool uses_cuda = true;        ///< false: a build for the CPU, or for another maker's GPUs
  Paths libraries;              ///< the shared objects that importing it loads, in that order
  std::vector<Version> targets; ///< the compute capabilities that it has code for, if its files say
  bool has_ptx = false;         ///< a later GPU can compile the newest of them
};

std::vector<InstalledFramework> find_frameworks(const PythonEnvironment& python);

} // namespace cudaenv
