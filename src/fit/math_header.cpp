#include "fit/math_header.hpp"

#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// What one release of glibc added, of the functions that CUDA has too.
struct Addition {
  Version glibc;
  Strings functions; ///< for double; each has a twin for float
};

/// Oldest first.
std::vector<Addition> glibc_additions() {
  return {{{2, 41}, {"sinpi", "cospi"}}, {{2, 42}, {"rsqrt"}}};
}

/// The first glibc that the header's text clashes with; empty if there is none.
Version first_clashing_glibc(const std::string& text) {
  for (const Addition& addition : glibc_additions()) {
    if (corrected_math_header(text, addition.glibc) != text) {
      return addition.glibc;
    }
  }
  return {};
}

} // namespace

Version glibc_of_headers(const Host& host) {
  const std::string features = read_head(host.system("/usr/include/features.h"), 64 * k_kib);
  constexpr std::string_view k_macro = "__GLIBC_MINOR__";
  for (std::size_t at = features.find(k_macro); at != std::string::npos;
       at = features.find(k_macro, at + 1)) {
    if (const auto minor = parse_number(*text_after(std::string_view{features}.substr(at), k_macro))) {
      return {2, static_cast<int>(*minor)};
    }
  }
  return {};
}

std::optional<MathClash> find_math_clash(const Host& host, const Store& store, const Toolkit& toolkit,
                                         Caching caching) {
  const Version installed = glibc_of_headers(host);
  Version glibc;
  for (const Addition& addition : glibc_additions()) {
    glibc = addition.glibc <= installed ? addition.glibc : glibc;
  }
  if (glibc.empty()) {
    return std::nullopt;
  }
  for (const char* name : {"crt/math_functions.h", "math_functions.h"}) { // the second before CUDA 9.1
    if (const auto header = find_in(toolkit.parts.headers, name)) {
      const auto read = [&] { return first_clashing_glibc(read_head(*header, 4 * k_mib)); };
      const Version first = cached_version(host, store, "math", *header, caching, read);
      return !first.empty() && first <= glibc ? std::optional{MathClash{*header, name, glibc}} : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string corrected_math_header(std::string_view text, const Version& glibc) {
  std::string corrected{text};
  for (const Addition& addition : glibc_additions()) {
    if (addition.glibc > glibc) {
      break;
    }
    // The header marks the C library's other functions with this macro of glibc's. A compiler with an older
    // glibc of its own gets CUDA's definitions of these, which lack it.
    const std::string mark = fmt::format(
        "\n#if defined(__GLIBC_MINOR__) && __GLIBC_MINOR__ >= {}\n__THROW\n#endif\n", addition.glibc.minor());
    for (const std::string& function : addition.functions) {
      for (const char* rest : {"(double x)", "f(float x)"}) {
        const std::string declared = ' ' + function + rest;
        corrected = replace_all(corrected, declared + ';', declared + mark + ';');
      }
    }
  }
  return corrected;
}

} // namespace cudaenv
