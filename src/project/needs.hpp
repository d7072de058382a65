// What a project's own files say of its CUDA. They are a stranger's data: nothing in them is run or fetched.
#pragma once

#include "catalog/frameworks.hpp"
#include "model/component_kind.hpp"
#include "project/mention.hpp"

namespace cudaenv {

/// One place in a project's files that bears on the answer.
struct Citation {
  Path file;
  int line = 0;     ///< from 1; 0 if it is the file as a whole
  std::string says; ///< never an address, which may hold a password
};

/// "uv.lock:120: nvidia-cuda-runtime-cu12 12.4.127 means CUDA 12.4", with the path as seen from `folder`.
std::string describe(const Citation& evidence, const Path& folder);

/// A place that asks for another CUDA than the one that was decided on.
struct Dissent {
  Citation place;
  Version unserved; ///< the major that a framework without libraries of its own needs; else empty
};

struct Needs {
  Paths files;                    ///< the project files that were read
  Strings warnings;               ///< about those that were not
  std::vector<Citation> evidence; ///< what decided comes first
  std::vector<Dissent> dissent;
  std::optional<Citation> cpu_build; ///< a PyTorch that was passed over as one

  /// major.minor if a file states it or the wheels settle it, and else at most the major. Empty for a clash.
  Version cuda;
  bool cuda_is_stated = false;     ///< it is no guess at what a resolver will pick
  bool cuda_is_from_table = false; ///< it is that of the first framework's usual build
  Version least_cuda;              ///< a lower bound; may be empty
  bool has_clash = false;          ///< the files name several majors
  std::vector<Version> offered;    ///< what any extra, group or further file gives
  std::vector<FrameworkRelease> frameworks;

  bool has_wheels = false;          ///< NVIDIA's wheels bring the CUDA libraries
  bool has_torch_cuda = false;      ///< they lie inside an older PyTorch
  bool has_conda_cuda = false;      ///< its conda or pixi environment brings them
  bool has_conda_nvcc = false;      ///< that has a compiler too
  ByKind<Version> own_components;   ///< what those bring; an empty version is unknown
  ByKind<Version> named_components; ///< what it names and they do not bring; an empty version is any

  std::optional<Citation> compiles; ///< why it needs nvcc
  std::string next_command;         ///< makes its environment, as "uv sync" does; may be empty

  std::string lacking_runtime; ///< the runtime's wheel, if it names cuBLAS's without that

  bool uses_cuda() const { return !evidence.empty() || compiles; }
  bool brings_libraries() const { return has_wheels || has_torch_cuda || has_conda_cuda; }
};

/// Weighs what the files mention. Pure.
Needs weigh_files(const std::vector<ProjectFile>& files);

} // namespace cudaenv
