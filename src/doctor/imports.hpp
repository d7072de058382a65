// The symbols that the libraries of a process import in vain.
#pragma once

#include "doctor/loader.hpp"

namespace cudaenv::doctor {

struct Import {
  const Library* user;
  ElfSymbol symbol;
};

/// The imports of the loader's `libraries` that nothing in the process defines, by user and name. Left out
/// are the users that lack a library, and the symbols of Python and of the driver, which may not be here to
/// look at.
std::vector<Import> undefined_imports(const Loader& loader);

/// The libraries that `library` needs, itself or through others, and that are not loaded.
Strings missing_below(const Loader& loader, const Library& library);

} // namespace cudaenv::doctor
