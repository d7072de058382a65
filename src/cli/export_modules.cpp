#include "activate/formats/modulefile.hpp"
#include "cli/export.hpp"
#include "registry/registration.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

struct Module {
  std::string version; ///< what follows "cuda/"
  Selection selection;
  std::string text;
};

/// Wheels come and go with one Python environment, so no module is made of them.
Entries without_wheels(Entries entries) {
  const auto is_wheel = [](const auto& entry) {
    const bool wheel = contains(entry.root, "site-packages") || contains(entry.root, "dist-packages");
    if (wheel) {
      say(fmt::format("{} is left out: it belongs to one Python environment", entry.name));
    }
    return wheel;
  };
  std::erase_if(entries.toolkits, is_wheel);
  std::erase_if(entries.cudnns, is_wheel);
  return entries;
}

/// cuda/11.8 is the toolkit that "11.8" selects. Any other of that series goes by its name.
std::vector<Module> plan_modules(const Invocation& call, const Entries& entries) {
  const auto select = [&](const std::string& spec) {
    return resolve_among(call.host, entries, {.cuda = Spec::require(spec, "the registry")});
  };
  std::vector<Module> modules;
  for (const Toolkit& toolkit : entries.toolkits) {
    if (!recheck(call.host, toolkit)) {
      say(fmt::format("{} is left out: {} is not on this host", toolkit.name, toolkit.root.string()));
      continue;
    }
    const std::string series = toolkit.version.series().text();
    const Selection selection = select(toolkit.name);
    const Tree tree = prepare_tree(call.host, call.store, selection, Audience::other_hosts);
    modules.push_back({select(series).toolkit.name == toolkit.name ? series : toolkit.name, selection,
                       format_modulefile(selection, tree)});
  }
  if (modules.empty()) {
    throw Error{"there is no CUDA toolkit to write a module for",
                Hint{"get one with 'cudaenv install latest', or name its folder with 'cudaenv add PATH'"}};
  }
  std::ranges::sort(modules, {}, [](const Module& module) {
    return std::pair{module.selection.toolkit.version, module.version};
  });
  return modules;
}

/// Nothing unless cudaenv wrote the file. A link is someone's alias, whatever it points to.
std::optional<std::string> exported_toolkit(const Path& file) {
  return read_link(file) ? std::nullopt : modulefile_toolkit(read_head(file, k_kib));
}

void refuse_foreign(const Path& file) {
  const Path lua = file.native() + ".lua"; // Lmod would load it instead of ours
  if (is_present(lua) || (is_present(file) && !exported_toolkit(file))) {
    throw Error{fmt::format("{} is not a file that cudaenv wrote, so no module was written",
                            (is_present(lua) ? lua : file).string()),
                Hint{"move it away, or export to another folder"}};
  }
}

/// The module of a toolkit that is only absent from this host stays, for the hosts that have it.
void remove_stale(const Path& folder, const std::vector<Module>& modules, const Entries& entries) {
  for (const std::string& version : list_names(folder)) {
    const auto toolkit = exported_toolkit(folder / version);
    if (toolkit && !entries.has_name(*toolkit) &&
        std::ranges::find(modules, version, &Module::version) == modules.end()) {
      remove_file(folder / version);
      say(fmt::format("removed cuda/{}, since {} is no longer registered", version, *toolkit));
    }
  }
}

} // namespace

void export_modules(const Invocation& call, const Path& folder) {
  const Entries entries = without_wheels(scan(call.host, call.store, Saving::if_possible).visible);
  const std::vector<Module> modules = plan_modules(call, entries);
  const Path family = folder / "cuda";
  for (const Module& module : modules) {
    refuse_foreign(family / module.version);
  }
  make_folders(family);
  std::vector<Row> rows;
  for (const Module& module : modules) {
    write_file(family / module.version, module.text);
    rows.push_back({{"cuda/" + module.version, Style::bold}, {describe(module.selection)}});
  }
  remove_stale(family, modules, entries);
  print(format_table(rows));
  say("to offer them: module use " + shell_word(folder.lexically_normal().native()));
}

} // namespace cudaenv
