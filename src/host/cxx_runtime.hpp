// The system's libstdc++. A selection never replaces it, so a library that needs a newer one cannot be used.
#pragma once

#include "util/files.hpp"

namespace cudaenv {

/// The major of the newest GCC whose programs it runs. Nothing if it is not found, or is newer than we know.
std::optional<int> system_cxx_runtime_gcc();

/// A symbol version, such as CXXABI_1.3.15, that the library needs and it lacks.
std::optional<std::string> missing_cxx_version(const Path& library);

} // namespace cudaenv
