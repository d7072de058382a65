// Takes what identifies a person or opens an account out of a text that is to be published. Pure.
#pragma once

#include "util/environment.hpp"

namespace cudaenv {

struct Identity {
  Strings homes; ///< as HOME spells it, and with its links resolved
  Strings users;
  Strings hosts;
  Environment environment; ///< the values of variables such as HF_TOKEN are masked wherever they stand
};

/// The home folder becomes "~", the user "USER", the host "HOST", and a credential "***".
std::string masked(std::string text, const Identity& identity);

} // namespace cudaenv
