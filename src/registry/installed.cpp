#include "registry/installed.hpp"

#include "catalog/kinds.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdlib>

namespace cudaenv {
namespace {

constexpr std::string_view k_replaced_prefix = ".cudaenv-replaced.";
constexpr std::string_view k_lock_name = "install.lock";
constexpr int k_receipt_format = 1;

void delete_tree(const Path& folder) {
  std::error_code error;
  std::filesystem::remove_all(folder, error);
  if (error) {
    warn(fmt::format("cannot delete all of {}: {}", folder.string(), error.message()));
  }
}

/// Puts back what a killed `replace_folder` had moved out of the way.
void restore_replaced(const Path& parent, const Path& root) {
  for (const std::string& hidden : list_names(parent, k_replaced_prefix)) {
    const std::string name = hidden.substr(k_replaced_prefix.size());
    const Path place = is_present(parent / name) ? free_kept_folder(root, name) : parent / name;
    make_folders(place.parent_path());
    if (::rename((parent / hidden).c_str(), place.c_str()) == 0) {
      say(fmt::format("the folder that an interrupted command was replacing is now {}", place.string()));
    }
  }
}

void sweep_work_folders(const Path& root) {
  ComponentKinds kinds = all_kinds();
  kinds.push_back(nullptr);
  for (const ComponentKind* kind : kinds) {
    restore_replaced(installs_folder(root, kind), root);
    WorkFolder::sweep(installs_folder(root, kind));
  }
}

/// glibc has had renameat2 only since 2.28.
bool exchange(const Path& one, const Path& other) {
  constexpr unsigned k_rename_exchange = 2;
  return ::syscall(SYS_renameat2, AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), k_rename_exchange) == 0;
}

/// For NFS and its like. In between, the old folder is where no sweep deletes it.
void replace_in_two_steps(const Path& tree, const Path& destination) {
  const Path hidden =
      destination.parent_path() / (std::string{k_replaced_prefix} + destination.filename().string());
  if (::rename(destination.c_str(), hidden.c_str()) != 0) {
    throw file_error("replace", destination);
  }
  if (::rename(tree.c_str(), destination.c_str()) != 0) {
    const Error error = file_error("replace", destination);
    ::rename(hidden.c_str(), destination.c_str());
    throw Error{error};
  }
  ::rename(hidden.c_str(), tree.c_str());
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
  remove_file(folder / k_receipt_name); // an archive could have brought a link of that name
  write_file(folder / k_receipt_name, Json(members).dump(2) + '\n', Durability::disposable);
}

std::vector<OwnInstall> own_installs(const Path& root, const ComponentKind* kind) {
  std::vector<OwnInstall> installs;
  const auto parent = real_path(installs_folder(root, kind));
  for (const Path& folder : parent ? glob_paths(*parent, "*") : Paths{}) {
    std::optional<PlannedItem> receipt;
    try {
      receipt = read_receipt(folder);
    } catch (const Error&) {
      continue;
    }
    if (receipt) {
      const std::string name = folder.filename();
      receipt->kind = kind;
      receipt->version =
          version_after(name, kind != nullptr ? kind->key + '-' : "").value_or(receipt->version);
      receipt->built_for = version_after(name, "-cuda").value_or(receipt->built_for);
      installs.push_back({folder, *receipt});
    }
  }
  return installs;
}

Path free_kept_folder(const Path& root, const std::string& name) {
  Path folder = root / "kept" / name;
  for (int counter = 2; is_present(folder); ++counter) {
    folder.replace_filename(fmt::format("{}_{}", name, counter));
  }
  return folder;
}

void sync_file_system(const Path& path) {
  if (const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)}; ::syncfs(file.get()) != 0) {
    throw file_error("write", path);
  }
}

void replace_folder(const Path& tree, const Path& destination) {
  if (!is_present(destination)) {
    if (::rename(tree.c_str(), destination.c_str()) != 0) {
      throw file_error("create", destination);
    }
  } else if (!exchange(tree, destination)) {
    if (errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) {
      throw file_error("replace", destination);
    }
    replace_in_two_steps(tree, destination);
  }
  sync_folder(destination.parent_path());
}

std::chrono::seconds install_timeout(std::chrono::seconds usual) {
  constexpr std::int64_t k_longest = 1'000'000;
  const char* text = std::getenv("CUDAENV_INSTALL_TIMEOUT");
  if (text == nullptr || *text == '\0') {
    return usual;
  }
  const std::int64_t seconds = parse_number(text).value_or(0);
  if (seconds < 1 || seconds > k_longest) {
    throw Error{
        fmt::format("CUDAENV_INSTALL_TIMEOUT is '{}', not a number of seconds from 1 to {}", text, k_longest),
        Hint{"set it to one, such as 120, or unset it"}};
  }
  return std::chrono::seconds{seconds};
}

FileLock lock_installs(const Path& root) {
  FileLock lock = FileLock::acquire(root / k_lock_name, "another install or uninstall",
                                    install_timeout(std::chrono::hours{1}));
  sweep_work_folders(root);
  return lock;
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
