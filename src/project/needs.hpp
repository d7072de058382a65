#pragma once
// What a project's own files say of its CUDA. They are a stranger's data: nothing in them is run or fetched.

#include "catalog/frameworks.hpp"
#include "model/component_kind.hpp"
#include "util/files.hpp"

namespace cudaenv {

/// One place in a project's files that bears on the answer.
struct Clue {
  Path file;
  int line = 0;     ///< from 1; 0 if it is the file as a whole
  std::string says; ///< never an address, which may hold a password
};

struct Needs {
  Paths files;                   ///< the project files that were read
  std::vector<Clue> evidence;    ///< what decided comes first
  Version cuda;                  ///< major.minor, or only the major; empty if nothing names one, or two clash
  bool cuda_is_stated = false;   ///< a file gives its major.minor, and it is no guess from the tables
  Version least_cuda;            ///< a lower bound; may be empty
  std::vector<Version> clashing; ///< one of each major, where the files name several
  std::vector<FrameworkRelease> frameworks;

  bool has_wheels = false;          ///< its Python packages bring the CUDA libraries
  bool has_conda_cuda = false;      ///< its conda or pixi environment does
  bool has_conda_nvcc = false;      ///< that has a compiler too
  ByKind<Version> own_components;   ///< what those bring
  ByKind<Version> named_components; ///< what it names and they do not bring; an empty version is any

  std::optional<Clue> compiles; ///< why it needs nvcc
  std::string next_command;     ///< makes its Python environment, as "uv sync" does; may be empty

  bool uses_cuda() const { return !evidence.empty() || compiles; }
};

/// The nearest folder with project files, from `start` up to the root of its repository.
std::optional<Path> find_project_folder(const Path& start);

/// Throws, with file and line, if one of the folder's project files is malformed.
Needs read_needs(const Path& folder);

} // namespace cudaenv
