// A fix -> the command line that carries it out. Pure.
#pragma once

#include "activate/formats/script.hpp"
#include "diagnosis/fix.hpp"
#include "host/distribution.hpp"
#include "python/installer.hpp"

namespace cudaenv {

/// Who is to type it.
struct Audience {
  Syntax syntax = Syntax::sh;
  Distribution distribution = Distribution::debian;
  bool is_wsl = false;
  bool is_root = false; ///< and has no sudo, as in most containers
  PythonInstaller installer;
  Environment environment;
};

struct Wording {
  std::string command; ///< one line, with "&&" between the steps
  std::string by_hand; ///< what no command does

  /// Both, with the second as a comment.
  std::string line() const;
};

Wording put_into_words(const Fix& fix, const Audience& audience);

} // namespace cudaenv
