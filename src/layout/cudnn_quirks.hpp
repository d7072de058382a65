// What sets cuDNN's files apart from those of other components.
#pragma once

#include "layout/components.hpp"

namespace cudaenv {

/// The release that the numbers in a library's name stand for. cuDNN 2 and 3 are named for their CUDA.
Version cudnn_release_named(const Version& named);
std::string cudnn_soname(const Version& release);

/// The headers that may state its version. System packages put the major in their names.
Strings cudnn_version_headers(const Version& release);

/// cuDNN 2 defines only one packed number.
std::optional<Version> cudnn_2_header_version(std::string_view text);

/// Its headers, under their plain names too. Its cudnn.h is left out if another version's replaced it.
NamedFiles cudnn_headers(const Component& cudnn);

/// The CUDA that it was built for, from where only cuDNN tells that.
std::optional<Version> cudnn_build_in_machine_code(const Component& cudnn);
std::optional<Version> cudnn_build_in_dpkg_record(const Component& cudnn, const Path& sysroot);
std::optional<Version> cudnn_build_in_cublas_name(const Component& cudnn);

} // namespace cudaenv
