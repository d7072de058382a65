// Which file names are a toolkit's: what tells them from other software in a shared folder.
#pragma once

#include "model/version.hpp"

#include <string_view>

namespace cudaenv {

/// What NVRTC loads when it compiles; its release follows.
constexpr const char* k_nvrtc_builtins = "libnvrtc-builtins.so.";

/// Never true of the driver's libraries (libcuda.so, libnvidia-*) or of a component's files.
bool is_toolkit_library(std::string_view name);
bool is_toolkit_header(std::string_view name);
bool is_toolkit_program(std::string_view name);
bool is_toolkit_pkgconfig(std::string_view name);

/// libcuda.so.1, libnvidia-ml.so.1 and their like.
bool is_driver_library(std::string_view name);

/// "libcudart" of "libcudart.so.11.2.152"; empty if the name is not a shared library's.
std::string_view library_stem(std::string_view name);

/// 11.2.152 of "libcudart.so.11.2.152"; empty if no version follows ".so.".
Version version_in_name(std::string_view name);

} // namespace cudaenv
