// There is one function for each layout. Each says only where the parts would be; `recognise_toolkit` judges
// what is there.
#pragma once

#include "model/toolkit.hpp"

namespace cudaenv {

std::optional<Toolkit> conda_layout(const Path& root);
std::optional<Toolkit> pip_layout(const Path& root);
std::optional<Toolkit> debian_layout(const Path& root);
std::optional<Toolkit> hpc_sdk_layout(const Path& root);

/// The runfile's tree, which NVIDIA's packages, Arch, EasyBuild and Spack share. It fits any folder.
Toolkit standard_layout(const Path& root);

/// Once a standard tree's version is known: who installed it, and where its cuBLAS went.
void complete_standard_layout(Toolkit& toolkit, const Path& sysroot);

/// ROOT/targets/T for this processor; empty if it has none.
Path target_folder(const Path& root);

/// The first of these that is a folder; empty if none is.
Path first_folder(const Paths& candidates);

/// Adds the folder if it exists.
void add_folder_if_present(std::vector<Folder>& folders, const Path& path, bool shared);

} // namespace cudaenv
