// What the names of packages, builds and files say.
#pragma once

#include "project/mention.hpp"

namespace cudaenv {

/// In lower case, with each run of other characters than letters and digits as one hyphen.
std::string normal_name(std::string_view name);

/// From a local version, a conda build or an image's tag: cu128, cuda12.cudnn89, cu.12.8.torch.2.11, cpu.
BuildTag parse_build_tag(std::string_view text);

/// From the address of an index, if its path ends in a folder such as /cu128 or /cpu.
BuildTag build_of_index(std::string_view address);

/// From a channel such as nvidia/label/cuda-11.8.0.
BuildTag build_of_channel(std::string_view channel);

/// The package that an address or a path stands for: a wheel, an archive or a repository. Its name is empty
/// if the address shows none. Nothing if it is a wheel for another machine.
std::optional<Mention> package_at(std::string_view address, const ProjectTarget& target);

/// The package in the file name of a conda address.
Mention conda_package_at(std::string_view address);

} // namespace cudaenv
