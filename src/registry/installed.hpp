// The folders that cudaenv itself puts under the root: what `install` and `uninstall` agree on.
#pragma once

#include "protocol/install_plan.hpp"
#include "util/lock.hpp"

namespace cudaenv {

/// The folder of the root that holds what cudaenv installed of a kind, or of toolkits for a null kind.
Path installs_folder(const Path& root, const ComponentKind* kind);

/// A receipt marks a folder that cudaenv installed, and so may replace or delete. It records the plan that
/// was carried out. Those of release 1.0 have only the source and the profile. Nothing if the folder has
/// none, or is a link. Throws if it is of a newer format.
std::optional<PlannedItem> read_receipt(const Path& folder);
void write_receipt(const Path& folder, const PlannedItem& item);

/// Waits until no other install or uninstall runs on this root, and deletes the work folders of killed ones.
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
