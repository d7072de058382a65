#pragma once

#include "installer/progress.hpp"
#include "util/files.hpp"

namespace cudaenv {

struct Download {
  std::string label; ///< a component's name, or "runfile"
  std::string url;
  std::string sha256;
  std::uint64_t size = 0;    ///< 0 if unknown
  bool size_is_exact = true; ///< false if it is only what the server announced
};

/// Makes `file` the whole download, checked, going on from whatever an earlier run left in it.
/// A failure leaves what can be resumed, and removes what is wrong.
void download(const Download& wanted, const Path& file, Meter& meter);

} // namespace cudaenv
