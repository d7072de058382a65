#include "cli/commands.hpp"
#include "host/system_link.hpp"
#include "registry/installed.hpp"
#include "registry/registration.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"
#include "view/tree.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// The folder that the entries stand for, and every name that goes with it.
struct Target {
  Entries entries;
  Path folder;
  Strings names;
};

Target find_target(const Invocation& call, const std::string& name) {
  // The scan finds a folder whose install or uninstall was killed halfway.
  Target target{entries_named(scan(call.host, call.store, Saving::if_possible).visible, name)};
  target.names = target.entries.names();
  const bool is_toolkit = !target.entries.toolkits.empty();
  target.folder = is_toolkit ? target.entries.toolkits.front().root : target.entries.cudnns.front().root;

  const Path parent = call.store.writable_root() / name_of(is_toolkit ? Product::cuda : Product::cudnn);
  if (target.folder.parent_path() != real_path(parent) || !read_receipt(target.folder)) {
    throw Error{
        fmt::format("{} is not a folder that cudaenv installed in {}", target.folder.string(),
                    parent.string()),
        Hint{fmt::format("'cudaenv remove {}' forgets it, and deletes no files", target.names.front())}};
  }
  return target;
}

/// Whether a tree is the folder, or a view with files of it.
bool leads_into(const Path& tree, const Path& folder) {
  Paths files = glob_paths(tree, "lib64/libcud*");
  files.push_back(tree);
  return std::ranges::any_of(
      files, [&](const Path& file) { return is_within(real_path(file).value_or(""), folder); });
}

void require_unlinked(const Invocation& call, const Target& target) {
  if (const Path link = system_link(call.host); leads_into(link, target.folder)) {
    throw Error{fmt::format("{} is in use by {}", target.names.front(), link.string()),
                Hint{"point that elsewhere first, with 'cudaenv link SPEC'"}};
  }
}

/// At every step the folder is either whole and in place, where a scan finds it again, or out of sight.
void delete_target(const Invocation& call, const Target& target) {
  const WorkFolder bin{target.folder.parent_path()};
  unregister(call.store, target.entries, Rescans::may_find_it);
  if (::rename(target.folder.c_str(), (bin.path() / "tree").c_str()) != 0) {
    const Error error = file_error("remove", target.folder);
    add_folder(call.host, call.store, target.folder, target.names.front());
    throw Error{error};
  }
  sync_folder(target.folder.parent_path());
  for (const std::string& name : target.names) {
    remove_views(call.store, name);
  }
  unregister(call.store, target.entries, Rescans::may_find_it); // another process may have scanned meanwhile
}

Exit run(const Invocation& call) {
  const FileLock lock = lock_installs(call.store.writable_root());
  const Target target = find_target(call, *call.arguments.value("NAME"));
  require_unlinked(call, target);
  // Like rm, it takes a script at its word.
  const bool asks =
      !call.arguments.has("--yes") && ::isatty(STDIN_FILENO) != 0 && is_terminal(Stream::messages);
  if (asks && !confirm(fmt::format("Delete {}?", target.folder.string()))) {
    throw Error{"nothing was deleted"};
  }
  delete_target(call, target);
  say(fmt::format("deleted {}", target.folder.string()));
  return Exit::done;
}

} // namespace

Command uninstall_command() {
  return {.name = "uninstall",
          .summary = "Delete a toolkit or a cuDNN that cudaenv installed",
          .parameters = {{.name = "NAME",
                          .help = "its name in 'cudaenv list'",
                          .offer = Offer::names,
                          .count = Parameter::Count::required},
                         yes_option()},
          .run = run};
}

} // namespace cudaenv
