// The packages that use CUDA or link against a framework, and are no framework themselves. Read from their
// RECORD and ELF files; nothing is imported.
#pragma once

#include "catalog/frameworks.hpp"
#include "python/records.hpp"
#include "util/elf.hpp"

namespace cudaenv {

/// One of a package's shared objects.
struct PackageFile {
  Path path;
  Linkage linkage;
  Strings linked_cuda;                ///< the libraries of toolkits and components among those that it needs
  Strings named_cuda;                 ///< those among its strings, if it opens libraries
  std::optional<Framework> framework; ///< that it is linked against
  int cuda_major = 0;                 ///< that `linked_cuda` belongs to; 0 if that does not tell
  Version variant;                    ///< its CUDA, where the package ships a binary for each
};

struct CudaUser {
  Package package;
  std::optional<Framework> framework; ///< that it links against or requires, installed or not
  Version tagged_cuda;                ///< 12.8 of "+cu128"; may be empty
  std::vector<PackageFile> files;     ///< those for this machine and this Python

  /// Ascending. Empty if nothing tells, as with a static runtime. Without `has_variants`, it needs them all.
  std::vector<int> cuda_majors;
  bool has_variants = false; ///< it ships a binary for each of several CUDAs, and loads one

  /// Whether it cannot be loaded without CUDA's libraries, rather than only naming them or a framework's.
  bool links_cuda() const;
};

/// A shared object that is cut short or overwritten.
struct DamagedFile {
  Package package;
  Path path;
};

struct PackageSurvey {
  std::vector<CudaUser> users;
  std::vector<DamagedFile> damaged; ///< of any package
};

PackageSurvey survey_packages(const std::vector<PackageContents>& contents);

/// The environment needs its `packages`.
std::vector<CudaUser> find_cuda_users(const PythonEnvironment& python);

/// Reads a package's files, whether or not it uses CUDA.
CudaUser examine_package(const PackageContents& contents);

} // namespace cudaenv
