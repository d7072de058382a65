#include "registry/installed.hpp"

#include "catalog/kinds.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

#include <sys/stat.h>

#include <cstdlib>

namespace cudaenv {
namespace {

constexpr std::string_view k_receipt_name = ".cudaenv-receipt.json";
constexpr std::string_view k_lock_name = "install.lock";
constexpr int k_receipt_format = 1;

void delete_tree(const Path& folder) {
  std::error_code error;
  std::filesystem::remove_all(folder, error);
  if (error) {
    warn(fmt::format("cannot delete all of {}: {}", folder.string(), error.message()));
  }
}

void sweep_work_folders(const Path& root) {
  WorkFolder::sweep(installs_folder(root, nullptr));
  for (const ComponentKind* kind : all_kinds()) {
    WorkFolder::sweep(installs_folder(root, kind));
  }
}

} // namespace

Path installs_folder(const Path& root, const ComponentKind* kind) {
  return root / key_of(kind);
}

std::optional<PlannedItem> read_receipt(const Path& folder) {
  const auto json = Json::parse(read_head(folder / k_receipt_name, k_mib));
  if (!json || read_link(folder)) {
    return std::nullopt;
  }
  if ((*json)["format"].integer() > k_receipt_format) {
    throw Error{fmt::format("{} was installed by a newer cudaenv", folder.string()), Hint{"upgrade cudaenv"}};
  }
  return item_from_receipt(*json);
}

void write_receipt(const Path& folder, const PlannedItem& item) {
  Json::Object members{{"format", k_receipt_format}};
  append_all(members, receipt_members(item));
  write_file(folder / k_receipt_name, Json(members).dump(2) + '\n', Durability::disposable);
}

FileLock lock_installs(const Path& root) {
  const Path file = root / k_lock_name;
  auto lock = FileLock::try_acquire(file);
  if (!lock) {
    say("waiting for another install or uninstall to end");
    lock = FileLock::acquire(file);
  }
  sweep_work_folders(root);
  return std::move(*lock);
}

void sweep_installs(const Path& root) {
  if (const Path file = root / k_lock_name; ::access(file.c_str(), W_OK) == 0) {
    if (const auto lock = FileLock::try_acquire(file)) {
      sweep_work_folders(root);
    }
  }
}

WorkFolder::WorkFolder(const Path& parent, std::string_view prefix) {
  make_folders(parent);
  std::string name = parent / fmt::format("{}XXXXXX", prefix);
  if (::mkdtemp(name.data()) == nullptr) {
    throw file_error("create a folder in", parent);
  }
  m_path = name;
}

WorkFolder::~WorkFolder() {
  delete_tree(m_path);
}

void WorkFolder::sweep(const Path& parent, std::string_view prefix) {
  for (const std::string& name : list_names(parent, prefix)) {
    if (struct stat status{};
        ::lstat((parent / name).c_str(), &status) == 0 && status.st_uid == ::geteuid()) {
      delete_tree(parent / name);
    }
  }
}

} // namespace cudaenv
