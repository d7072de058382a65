#include "installer/install.hpp"

#include "installer/consent.hpp"
#include "installer/pipeline.hpp"
#include "installer/stop.hpp"
#include "installer/tree.hpp"
#include "layout/components.hpp"
#include "layout/recognise.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

#include <sys/stat.h>

namespace cudaenv {
namespace {

/// Deletes what installs that were given up a week ago left for resuming.
void forget_old_downloads(const Path& folder) {
  constexpr std::time_t k_week = 7 * 24 * 3600;
  for (const std::string& name : list_names(folder)) {
    struct stat status {};
    if (::lstat((folder / name).c_str(), &status) == 0 && std::time(nullptr) - status.st_mtime > k_week) {
      remove_file(folder / name);
    }
  }
}

/// Whether the item's folder already holds as much as the item. Throws if it is not ours to replace.
bool is_installed(const PlannedItem& item, const Path& root) {
  const Path folder = folder_of(item, root);
  if (item.folder_name.empty() || !is_present(folder)) {
    return false;
  }
  const auto receipt = read_receipt(folder);
  if (!receipt) {
    throw Error{fmt::format("{} is in the way, and cudaenv did not install it", folder.string()),
                Hint{"move it elsewhere, or register it with 'cudaenv add'"}};
  }
  const bool intact = item.kind == nullptr ? recognise_toolkit(folder, "/").has_value()
                                           : !recognise_components(folder, item.kind).empty();
  return intact && receipt->profile >= item.profile;
}

/// An item on its way.
struct StagedItem {
  StagedItem(const PlannedItem& planned, const Path& root)
      : item{planned}, stage{installs_folder(root, planned.kind)} {}

  PlannedItem item;
  StagingFolder stage;
};

std::vector<Task> downloads_for(std::deque<StagedItem>& staged, const Source& source, const Path& root) {
  std::vector<Task> tasks;
  for (StagedItem& one : staged) {
    for (const Artifact& artifact : one.item.artifacts) {
      if (!artifact.url.empty()) {
        const Path file = download_file(artifact, root);
        make_folders(file.parent_path());
        tasks.push_back({artifact, file, [&one, &source, artifact, file](Meter& meter) {
                           source.unpack(one.item, artifact, file, one.stage, meter);
                         }});
      }
    }
  }
  return tasks;
}

} // namespace

Paths install_plan(const InstallPlan& plan, const Source& source, const Path& root, const Host& host,
                   bool agreed) {
  InstallPlan needed = plan;
  std::erase_if(needed, [&](const PlannedItem& item) { return is_installed(item, root); });
  get_consent(needed, root, agreed);
  const FileLock lock = lock_installs(root);
  stop_on_signals();
  forget_old_downloads(root / "cache/downloads");

  Paths folders;
  const auto conclude = [&](const PlannedItem& item, std::string_view outcome) {
    folders.push_back(folder_of(item, root));
    say(fmt::format("{} {} in {}", item.folder_name, outcome, folders.back().parent_path().string()));
  };
  std::deque<StagedItem> staged;
  for (const PlannedItem& item : plan) {
    if (is_installed(item, root)) { // another install may have done it while this one waited
      conclude(item, "is already installed");
    } else {
      staged.emplace_back(item, root);
    }
  }

  const std::vector<Task> downloads = downloads_for(staged, source, root);
  run_tasks(downloads);
  for (StagedItem& one : staged) {
    source.complete(one.item, one.stage);
    one.item = check_tree(one.stage.tree(), one.item, host);
  }
  // The downloads go first, or the sync would write them to the disk for nothing.
  for (const Task& task : downloads) {
    remove_file(task.file);
  }
  for (const StagedItem& one : staged) {
    if (is_installed(one.item, root)) { // its content has only now told its name
      conclude(one.item, "is already installed");
    } else {
      write_receipt(one.stage.tree(), one.item);
      one.stage.publish(folder_of(one.item, root));
      conclude(one.item, "is now installed");
    }
  }
  return folders;
}

} // namespace cudaenv
