#pragma once

#include "host/host.hpp"
#include "util/lock.hpp"

namespace cudaenv {

/// The folders that hold cudaenv's data.
struct Store {
  Path root; ///< the user's; empty if neither CUDAENV_ROOT nor a home gives one
  Path site; ///< read-only, of the same shape; empty if it is the root too

  static Store of(const Host& host);

  /// The root, for a command that stores something. Throws if there is none.
  const Path& writable_root() const;

  /// The lock that every writer of the root's files holds.
  FileLock lock() const;
  std::optional<FileLock> try_lock() const;

  /// Tells open shells that the stored data changed.
  void touch_stamp() const;

  /// For each folder, a path that the next announcement there removes or creates, and whether it exists now.
  std::vector<std::pair<Path, bool>> stamps() const;

  /// Where views and the cache go: the root, or a private temporary folder if the root cannot be written.
  Path scratch(const Host& host) const;
};

} // namespace cudaenv
