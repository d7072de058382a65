// What a Python interpreter can import, read from the names of its folders. Python is never run.
#pragma once

#include "host/host.hpp"
#include "model/version.hpp"

namespace cudaenv {

struct Package {
  std::string name; ///< in lower case, with hyphens
  Version version;
  std::string local; ///< "cu124" of 2.5.1+cu124
  Path metadata;     ///< its dist-info folder

  Path site() const { return metadata.parent_path(); }
};

struct Interpreter {
  Path program;
  Paths sites;                   ///< in the order of sys.path
  std::vector<Package> packages; ///< in the same order

  /// The first package whose name starts with `prefix`.
  const Package* find(std::string_view prefix) const;

  /// The matches of a pattern, such as "nvidia/*/lib", in every site folder.
  Paths glob(std::string_view pattern) const;
};

Interpreter interpreter_at(const Host& host, const Path& program);

/// That of the activated or the project's environment, else the first on PATH.
std::optional<Interpreter> active_interpreter(const Host& host);

} // namespace cudaenv
