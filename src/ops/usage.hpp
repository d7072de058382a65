// What cudaenv installed, and who uses it.
#pragma once

#include "ops/context.hpp"
#include "registry/installed.hpp"

namespace cudaenv {

/// Something that keeps installs from being pruned.
struct User {
  enum class Kind { project, module, default_pin, shell, link };

  Kind kind = Kind::project;
  Path path;                  ///< empty for this shell
  std::string asks;           ///< the specs of its pin on one line
  bool is_reachable = true;   ///< false: it counts with what it was last seen to ask for
  Paths folders;              ///< the roots that it selects, or that another host would
  bool is_unreadable = false; ///< its folder is there, and its pin or its lock is what cannot be read

  /// "project", "module", "default", "shell" or "link".
  std::string_view kind_name() const;
};

/// "/work/app", "the default in FILE", "this shell"
std::string describe(const User& user);

std::vector<User> find_users(const Context& context);

struct InstallUse {
  OwnInstall install;
  std::string name; ///< in the registry; empty if it is not there
  std::uint64_t bytes = 0;
  Strings users;
  std::string kept_because; ///< why `prune` leaves it even if nothing uses it; may be empty

  bool can_be_pruned() const { return users.empty() && kept_because.empty(); }
};

/// The installs of the root and of the site, toolkits first.
std::vector<InstallUse> find_install_uses(const Context& context, const std::vector<User>& users);

/// The space that a folder's files take. No link is followed.
std::uint64_t disk_usage(const Path& folder);

} // namespace cudaenv
