#pragma once

#include "host/host.hpp"
#include "model/version.hpp"

namespace cudaenv {

/// The version of the loaded kernel module, from /sys or /proc. Empty without one, on WSL, and on a
/// Jetson whose module is numbered apart from the desktop drivers.
Version kernel_driver_version(const Host& host);

/// What a driver's stated version says in the terms of the tables. On a Jetson that is the branch alone from
/// JetPack 7, whose 580.00 runs all of CUDA 13.0, and nothing before.
Version as_desktop_driver(const Host& host, const Version& stated);

/// Whether this is WSL2 with a GPU driver from Windows.
bool is_wsl(const Host& host);

/// Differs between hosts and between boots.
std::string boot_id(const Host& host);

} // namespace cudaenv
