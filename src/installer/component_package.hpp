// Components as NVIDIA has packed them over the years: tar files, debs, rpms, wheels, and repositories of
// debs or rpms.
#pragma once

#include "installer/staging_folder.hpp"
#include "installer/tree.hpp"

namespace cudaenv {

/// The kind whose files a package holds; null if it holds none. Throws if the file is no archive.
const ComponentKind* kind_in_package(const Path& file);

/// Puts the libraries and headers of the package into the folder, and runs none of its scripts. Of a
/// repository with builds for several CUDAs it takes the one for the item's toolkit, or else the newest.
PackageFacts unpack_package(const Path& file, const std::string& name, const PlannedItem& item,
                            StagingFolder& stage, Meter& meter);

} // namespace cudaenv
