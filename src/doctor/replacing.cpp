#include "doctor/replacing.hpp"

#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "doctor/advice.hpp"
#include "registry/installed.hpp"

namespace cudaenv::doctor {
namespace {

Fix set_aside_with_links(const Path& file) {
  const Path folder = file.parent_path();
  Strings links;
  for (const std::string& name : list_names(folder, library_stem(file.filename().native()))) {
    if (read_link(folder / name) && real_path(folder / name) == file) {
      links.push_back(folder / name);
    }
  }
  if (links.empty()) {
    return set_aside(file);
  }
  links.insert(links.begin(), {"rm", "-f"});
  return set_aside(file) + change_files(folder, links);
}

/// A registered entry that has lost its main library keeps every other from being selected in its place.
/// `install` mends only what it installed itself.
template <typename Entry>
Fix unregister(const std::vector<Entry>& registered, const Entry& entry) {
  const bool is_registered = std::ranges::count(registered, entry.name, &Entry::name) > 0;
  return is_registered && !read_receipt(entry.root) ? fix_by(step::Run{{"cudaenv", "remove", entry.name}})
                                                    : Fix{};
}

} // namespace

Fix replace_damaged(const SystemSnapshot& snapshot, const Path& file) {
  const std::string name = file.filename();
  Fix aside = set_aside_with_links(file);
  const auto around = is_toolkit_library(name) ? toolkit_around(snapshot.host, file) : std::nullopt;
  const auto& toolkits = snapshot.installed.toolkits;
  const auto toolkit = std::ranges::find(toolkits, around ? around->root : Path{}, &Toolkit::root);
  if (toolkit != toolkits.end() && toolkit->layout != Layout::pip && toolkit->version.size() >= 2) {
    const Fix leaving = library_stem(name) == "libcudart"
                            ? unregister(visible_registry(snapshot.store).toolkits, *toolkit)
                            : Fix{};
    return aside + leaving + install_whole(*toolkit) + mend_toolkit(toolkit->version.series());
  }
  const Component* const cudnn = cudnn_kind()->owns_library(name) ? cudnn_of(snapshot, file) : nullptr;
  if (cudnn != nullptr && snapshot.toolkit && may_suit(*cudnn, snapshot.toolkit->version)) {
    const step::Select select{snapshot.toolkit->version.series(), cudnn->version.series()};
    return aside + unregister(visible_registry(snapshot.store).components, *cudnn) +
           fix_by(step::Install{arguments_of(select)}) + mend_toolkit(select.cuda, select.cudnn);
  }
  return aside;
}

} // namespace cudaenv::doctor
