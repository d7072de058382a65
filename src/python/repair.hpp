// cudaenv installs no Python package. These are the commands with which its user can.
#pragma once

#include "util/files.hpp"

namespace cudaenv {

/// The uv or pip command that installs into the environment of this site-packages folder.
std::string pip_install_command(const Path& site, const std::string& arguments);

/// "run '...'": installs again the wheel that a library such as "cudart" or "cudnn_ops" belongs to.
std::string advice_on_wheel(const Path& site, std::string_view library);

} // namespace cudaenv
