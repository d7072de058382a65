// Modulefiles in Tcl, the language that both Lmod and Environment Modules read.
#pragma once

#include "activate/changes.hpp"

namespace cudaenv {

/// The module "cuda/..." of a selection. Throws on a path that the module systems would mangle.
std::string format_modulefile(const Selection& selection, const Tree& tree);

/// The name of the toolkit that a modulefile was written for. Nothing if cudaenv did not write it.
std::optional<std::string> modulefile_toolkit(std::string_view text);

} // namespace cudaenv
