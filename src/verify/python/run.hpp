// Running the frameworks of a Python, each in a process of its own.
#pragma once

#include "verify/python/judge.hpp"

namespace cudaenv {

struct PythonRun {
  Path python;
  Environment environment;
  std::chrono::seconds limit{}; ///< for each framework
  bool has_driver = false;
};

struct PythonVerification {
  Path python;
  std::string version;
  std::vector<FrameworkResult> frameworks; ///< never empty
  std::string fix;                         ///< the next step after a bad or inconclusive verdict

  const FrameworkResult& decisive() const { return decisive_framework(frameworks); }
};

/// Leaves `fix` empty. Throws if the program is no Python 3.7 or later, or has none of the frameworks.
PythonVerification verify_frameworks(const PythonRun& run);

} // namespace cudaenv
