#include "project/cuda_sources.hpp"

#include <array>
#include <deque>

namespace cudaenv {
namespace {

constexpr std::size_t k_most_entries_in_folder = 2'000;
constexpr std::size_t k_most_entries = 50'000;

struct FolderEntries {
  Strings sources;
  Strings folders;
  std::size_t count = 0;
  bool is_foreign = false; ///< another tool has filled it
};

FolderEntries entries_of(const Path& folder) {
  constexpr std::array<std::string_view, 4> k_marks{"pyvenv.cfg", "conda-meta", "CMakeCache.txt",
                                                    "CACHEDIR.TAG"};
  constexpr std::array<std::string_view, 3> k_foreign{"node_modules", "site-packages", "__pycache__"};
  FolderEntries entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end;
       !error && entry != end && entries.count < k_most_entries_in_folder; entry.increment(error)) {
    ++entries.count;
    const std::string name = entry->path().filename();
    std::error_code ignored;
    entries.is_foreign |= contains(k_marks, name);
    if (name.ends_with(".cu")) {
      entries.sources.push_back(name);
    } else if (!name.starts_with('.') && !contains(k_foreign, name) && !entry->is_symlink(ignored) &&
               entry->is_directory(ignored)) {
      entries.folders.push_back(name);
    }
  }
  std::ranges::sort(entries.folders);
  return entries;
}

} // namespace

std::optional<Path> find_cuda_source(const Path& folder) {
  std::size_t seen = 0;
  for (std::deque<Path> pending{folder}; !pending.empty() && seen < k_most_entries; pending.pop_front()) {
    const FolderEntries entries = entries_of(pending.front());
    seen += entries.count;
    if (entries.is_foreign && pending.front() != folder) {
      continue;
    }
    if (!entries.sources.empty()) {
      return pending.front() / std::ranges::min(entries.sources);
    }
    for (const std::string& name : entries.folders) {
      pending.push_back(pending.front() / name);
    }
  }
  return std::nullopt;
}

} // namespace cudaenv
