// A folder -> the gcc or the compat library that it holds.
#pragma once

#include "catalog/compat.hpp"
#include "model/component.hpp"
#include "util/error.hpp"

namespace cudaenv {

/// The compiler of a prefix that has a bin/g++, or conda-forge's bin/TRIPLET-g++.
std::optional<Component> recognise_gcc(const Path& root);

/// The newest version that has a folder in a prefix's lib/gcc; empty if none has.
Version newest_gcc_in(const Path& prefix);

/// A compat library as it is on disk.
struct FoundCompat {
  Component component; ///< its root is the folder that goes on LD_LIBRARY_PATH
  CompatLibrary library;
};

/// What libcuda.so.1 leads to in a folder of any name. Nothing if that is no compat library, or if the folder
/// is a driver's own.
std::optional<FoundCompat> recognise_compat(const Path& folder);

/// What keeps a folder that has a libcuda from being one, with the cure; nothing if it has no libcuda.
std::optional<Error> why_no_compat(const Path& folder);

} // namespace cudaenv
