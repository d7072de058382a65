// A folder -> the toolkit that it holds. Versions come from a tree's content, never its name, and nothing
// found is run.
#pragma once

#include "model/toolkit.hpp"

namespace cudaenv {

/// The toolkit whose root this is, with its parts and without a name.
std::optional<Toolkit> recognise_toolkit(const Path& root, const Path& sysroot);

/// The roots worth trying for a folder that someone named: itself, and those inside a Python environment or
/// an SDK.
Paths roots_within(const Path& folder);

/// The major.minor that an nvcc would print; empty if its file does not say. May read much of it.
Version release_of_nvcc(const Path& nvcc);

/// What a toolkit lacks of a whole one, such as "nvcc", "headers" and "cublas".
Strings missing_parts(const Toolkit& toolkit);

/// The file of that name in the first folder that has it.
std::optional<Path> find_in(const std::vector<Folder>& folders, std::string_view name);

} // namespace cudaenv
