// Which gcc nvcc gets. The view, `install`, `verify` and doctor all ask here.
#pragma once

#include "host/compiler.hpp"
#include "model/component.hpp"
#include "model/spec.hpp"
#include "registry/cache.hpp"

namespace cudaenv {

/// What a gcc is looked for by.
struct GccWish {
  Version cuda;
  std::optional<int> limit; ///< the highest major that the toolkit accepts
  std::optional<Spec> spec; ///< from `gcc 11` or `--with gcc`
  Components registered;    ///< of any kinds; only the gccs count
};

struct CompilerFit {
  std::optional<Gcc> usual;      ///< the one on PATH
  std::optional<Gcc> substitute; ///< what nvcc gets instead
  bool is_missing = false;       ///< the usual one will not do, and there is no other

  /// What links the objects of a self-contained substitute: the usual g++, unless its libstdc++ is older. It
  /// finds the system's libraries, and leaves no RPATH into cudaenv's folder.
  std::optional<Path> linker() const;
};

/// The usual gcc serves if the toolkit accepts it and no other is named. Otherwise it is the newest that fits
/// of the system's, and else of the registered ones. Throws if the spec names one that is too new.
CompilerFit fit_compiler(const Host& host, const Store& store, const GccWish& wish,
                         Caching caching = Caching::use);

/// Whether the spec asks for one gcc, and not just for any that fits, or none.
inline bool names_a_gcc(const std::optional<Spec>& spec) {
  return spec && (spec->kind == Spec::Kind::version || spec->kind == Spec::Kind::name);
}

} // namespace cudaenv
