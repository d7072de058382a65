#pragma once

#include "activate/changes.hpp"

namespace cudaenv {

/// ENV lines that extend the image's own lists, and keep its tuning values. Throws on what they cannot quote.
std::string format_docker(const Changes& changes);

} // namespace cudaenv
