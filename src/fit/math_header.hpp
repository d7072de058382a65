// glibc declares each new function of C23 noexcept. A toolkit's header that declared it first, without that,
// then stops every build.
#pragma once

#include "model/toolkit.hpp"
#include "registry/cache.hpp"

namespace cudaenv {

struct MathClash {
  Path header;      ///< the toolkit's own
  std::string name; ///< the header's below the include folder
  Version glibc;    ///< the newest release that added a function and that this host has: 2.41 or 2.42
};

/// The release of the C library whose headers a build would use; empty if this host has none.
Version glibc_of_headers(const Host& host);

/// Nothing if the toolkit's header agrees with this host's C library, as one that a distribution patched
/// does.
std::optional<MathClash> find_math_clash(const Host& host, const Store& store, const Toolkit& toolkit,
                                         Caching caching = Caching::use);

/// The header's text, with the functions that this glibc has declared as glibc does. Pure.
std::string corrected_math_header(std::string_view text, const Version& glibc);

} // namespace cudaenv
