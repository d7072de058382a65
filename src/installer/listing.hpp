#pragma once

#include "host/host.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

/// The answer to `install --list`, from NVIDIA's server or its wheels. The order's first item says which
/// toolkits to list.
Json list_releases(const InstallOrder& order, const Host& host);

} // namespace cudaenv
