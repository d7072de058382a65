// The folders that cudaenv itself puts under the root: what `install` and `uninstall` agree on.
#pragma once

#include "protocol/install_plan.hpp"
#include "util/lock.hpp"

#include <chrono>

namespace cudaenv {

constexpr std::string_view k_receipt_name = ".cudaenv-receipt.json";

/// The folder of the root that holds what cudaenv installed of a kind, or of toolkits for a null kind.
Path installs_folder(const Path& root, const ComponentKind* kind);

/// A receipt marks a folder that cudaenv installed, and so may replace or delete. It records the plan that
/// was carried out. Those of release 1.0 have only the source and the profile. Nothing if the folder has
/// none, or is a link. Throws if it is of a newer format.
std::optional<PlannedItem> read_receipt(const Path& folder);
void write_receipt(const Path& folder, const PlannedItem& item);

/// A folder that cudaenv installed, as its name and its receipt describe it.
struct OwnInstall {
  Path folder;         ///< with links resolved
  PlannedItem receipt; ///< with the version and the build, also if release 1.0 wrote it
};

/// Whole or not. Those of a newer cudaenv are left out.
std::vector<OwnInstall> own_installs(const Path& root, const ComponentKind* kind);

/// A path in the root's `kept` that is not taken yet, for what is set aside from the folder of that name.
Path free_kept_folder(const Path& root, const std::string& name);

/// Makes all that was written to the file system of `path` durable.
void sync_file_system(const Path& path);

/// Moves a tree that lies in a work folder to `destination`. What was there ends up in that work folder.
void replace_folder(const Path& tree, const Path& destination);

/// How long to wait for something that makes no progress: CUDAENV_INSTALL_TIMEOUT, or else `usual`.
std::chrono::seconds install_timeout(std::chrono::seconds usual);

/// Waits until no other install or uninstall runs on this root, and clears up after killed ones. Throws if
/// that takes too long.
FileLock lock_installs(const Path& root);

/// Deletes those work folders too, unless that would mean waiting.
void sweep_installs(const Path& root);

/// A private, hidden folder that is deleted with all that it holds.
class WorkFolder {
public:
  /// Its name is `prefix` and six random characters. The default is what `lock_installs` sweeps.
  explicit WorkFolder(const Path& parent, std::string_view prefix = k_prefix);
  WorkFolder(const WorkFolder&) = delete;
  ~WorkFolder();

  const Path& path() const { return m_path; }

  /// Deletes this user's leftovers. The caller's lock must show that none is in use.
  static void sweep(const Path& parent, std::string_view prefix = k_prefix);

private:
  static constexpr std::string_view k_prefix = ".cudaenv-work.";

  Path m_path;
};

} // namespace cudaenv
