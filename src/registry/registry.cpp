#include "registry/registry.hpp"

#include "registry/formats.hpp"
#include "util/error.hpp"
#include "util/write.hpp"

#include <set>

namespace cudaenv {
namespace {

void edit_under_lock(const Store& store, const std::function<void(Registry&)>& edit) {
  Registry registry = read_registry(store.root);
  const std::string before = format_registry(registry, store.root);
  edit(registry);
  if (const std::string after = format_registry(registry, store.root); after != before) {
    write_file(store.root / k_registry_name, after);
    store.touch_stamp();
  }
}

} // namespace

bool Entries::has_name(std::string_view name) const {
  return std::ranges::find(toolkits, name, &Toolkit::name) != toolkits.end() ||
         std::ranges::find(cudnns, name, &Cudnn::name) != cudnns.end();
}

Strings Entries::names() const {
  Strings all;
  std::ranges::transform(toolkits, std::back_inserter(all), &Toolkit::name);
  std::ranges::transform(cudnns, std::back_inserter(all), &Cudnn::name);
  return all;
}

Registry read_registry(const Path& root) {
  const auto text = root.empty() ? std::nullopt : read_file(root / k_registry_name, 4 * k_mib);
  return text ? parse_registry(*text, root) : Registry{};
}

Registry with_site(Registry user, const Store& store) {
  Registry site = read_registry(store.site);
  if (site.empty()) {
    return user;
  }
  // Holds names and paths, which cannot collide.
  std::set<std::string> taken(user.removed.begin(), user.removed.end());
  for (const Toolkit& toolkit : user.toolkits) {
    taken.insert({toolkit.name, toolkit.root});
  }
  for (const Cudnn& cudnn : user.cudnns) {
    taken.insert({cudnn.name, cudnn.library});
  }
  for (Toolkit& toolkit : site.toolkits) {
    if (!taken.contains(toolkit.name) && !taken.contains(toolkit.root)) {
      user.toolkits.push_back(std::move(toolkit));
    }
  }
  for (Cudnn& cudnn : site.cudnns) {
    if (!taken.contains(cudnn.name) && !taken.contains(cudnn.library)) {
      user.cudnns.push_back(std::move(cudnn));
    }
  }
  return user;
}

Registry visible_registry(const Store& store) {
  return with_site(read_registry(store.root), store);
}

void edit_registry(const Store& store, const std::function<void(Registry&)>& edit) {
  const FileLock lock = store.lock();
  edit_under_lock(store, edit);
}

bool try_edit_registry(const Store& store, const std::function<void(Registry&)>& edit) {
  try {
    const auto lock = store.try_lock();
    if (lock) {
      edit_under_lock(store, edit);
    }
    return lock.has_value();
  } catch (const Error&) {
    return false;
  }
}

} // namespace cudaenv
