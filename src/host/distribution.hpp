// The family of Linux distributions that the machine belongs to, which decides how packages are installed.
#pragma once

#include "host/host.hpp"

namespace cudaenv {

enum class Distribution { ubuntu, debian, rhel, fedora, suse, arch, other };

/// From the text of os-release. Without an ID it is taken for Ubuntu, as most GPU machines are.
Distribution distribution_in(std::string_view os_release);

Distribution find_distribution(const Host& host);

} // namespace cudaenv
