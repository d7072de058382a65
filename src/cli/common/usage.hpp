// Showing what takes the disk, and who uses it.
#pragma once

#include "ops/usage.hpp"
#include "util/json.hpp"

namespace cudaenv {

/// What an install goes by: its entry's name, or else its folder's.
std::string shown_name(const InstallUse& use);

/// `list --size` and `list --projects`.
void print_usage(const Context& context, bool sizes, bool projects, bool as_json);

} // namespace cudaenv
