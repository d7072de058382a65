#include "registry/registration.hpp"

#include "layout/owner.hpp"
#include "layout/recognise.hpp"
#include "model/spec.hpp"
#include "registry/discover.hpp"
#include "registry/naming.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

#include <set>

namespace cudaenv {
namespace {

// What identifies an entry.
const Path& place_of(const Toolkit& toolkit) {
  return toolkit.root;
}
const Path& place_of(const Cudnn& cudnn) {
  return cudnn.library;
}

template <typename Range>
auto find_place(Range& entries, const Path& place) {
  return std::ranges::find_if(entries,
                              [&](const auto& entry) { return place_of(entry).native() == place.native(); });
}

/// What these roots hold, each thing once. `known` spares reading a cuDNN again.
Entries inspect(const Host& host, const Paths& roots, const Entries& known) {
  Entries found;
  for (const Path& root : roots) {
    auto toolkit = recognise_toolkit(root, host.sysroot);
    if (toolkit && find_place(found.toolkits, toolkit->root) == found.toolkits.end()) {
      found.toolkits.push_back(std::move(*toolkit));
    }
    for (Cudnn& cudnn : recognise_cudnns(root)) {
      if (find_place(found.cudnns, cudnn.library) == found.cudnns.end()) {
        const auto old = find_place(known.cudnns, cudnn.library);
        const bool same = old != known.cudnns.end() && old->version == cudnn.version;
        cudnn.cuda = same ? old->cuda : find_cudnn_build(cudnn, host.sysroot);
        found.cudnns.push_back(std::move(cudnn));
      }
    }
  }
  return found;
}

/// Brings `stored` up to date with `found`, and names them. Returns those that are new.
template <typename Entry>
std::vector<Entry> merge(std::vector<Entry>& stored, std::vector<Entry>& found, std::set<std::string>& names,
                         const Store& store) {
  std::vector<Entry> added;
  for (Entry& entry : found) {
    const auto old = find_place(stored, place_of(entry));
    // After an upgrade in place, a name with the old version in it would lie.
    if (old != stored.end() &&
        (old->version == entry.version || !contains_text(old->name, old->version.text()))) {
      entry.name = old->name;
    } else {
      entry.name = choose_name(entry, store, [&](const std::string& name) { return names.contains(name); });
      names.insert(entry.name);
    }
    if (old != stored.end()) {
      *old = entry;
    } else {
      stored.push_back(entry);
      added.push_back(entry);
    }
  }
  return added;
}

Entries merge(Registry& registry, Entries& found, const Store& store) {
  const Strings taken = with_site(registry, store).names();
  std::set<std::string> names(taken.begin(), taken.end());
  return {merge(registry.toolkits, found.toolkits, names, store),
          merge(registry.cudnns, found.cudnns, names, store)};
}

template <typename Entry>
void rename_entry(Registry& registry, std::vector<Entry>& stored, Entry& entry, const std::string& name) {
  if (entry.name != name && registry.has_name(name)) {
    throw Error{fmt::format("the name '{}' is taken", name),
                Hint{fmt::format("choose another, or run 'cudaenv remove {}'", name)}};
  }
  entry.name = find_place(stored, place_of(entry))->name = name;
}

/// Drops what was removed, and what the site's registry already offers.
template <typename Entry>
void drop_unwanted(std::vector<Entry>& found, const Paths& removed, const std::vector<Entry>& own,
                   const std::vector<Entry>& visible) {
  std::erase_if(found, [&](const Entry& entry) {
    const Path& place = place_of(entry);
    const auto offered = find_place(visible, place);
    return contains(removed, place) || (find_place(own, place) == own.end() && offered != visible.end() &&
                                        offered->version == entry.version);
  });
}

} // namespace

std::string why_unregistrable(const Path& root) {
  const std::string& text = root.native();
  if (const std::size_t at = text.find_first_of(":;"); at != std::string::npos) {
    return fmt::format("its path has a '{}', which separates the entries of a search path", text[at]);
  }
  const std::string spaced = replace_all(replace_all(text, "\n", " "), "\t", " ");
  if (printable(spaced) != spaced) {
    return "its path has control characters, or is not UTF-8";
  }
  return is_present(root / k_view_mark) ? "it is a view that cudaenv made of other folders" : "";
}

Entries add_folder(const Host& host, const Store& store, const Path& folder,
                   const std::optional<std::string>& name) {
  const auto real = real_path(host.cwd / folder);
  if (!real || !is_folder(*real)) {
    throw Error{fmt::format("{} is not a folder", folder.string()),
                Hint{real ? "for an archive or a runfile, use 'cudaenv install FILE'" : "check the path"}};
  }
  if (const std::string why = why_unregistrable(*real); !why.empty()) {
    throw Error{fmt::format("cannot register {}: {}", real->string(), why),
                Hint{"give a toolkit's own folder, under a plain path"}};
  }
  if (name) {
    check_name(*name);
  }
  Entries found = inspect(host, roots_within(*real), {});
  if (found.empty()) {
    throw Error{
        fmt::format(
            "{} holds no CUDA toolkit or cuDNN: looked for bin/nvcc, and for libcudart.so and libcudnn.so "
            "in lib64, lib, targets/*/lib and NVIDIA's wheels",
            folder.string()),
        Hint{"give the folder above bin and lib64, such as /usr/local/cuda-12.4"}};
  }
  edit_registry(store, [&](Registry& registry) {
    std::erase_if(registry.removed, [&](const Path& place) {
      return find_place(found.toolkits, place) != found.toolkits.end() ||
             find_place(found.cudnns, place) != found.cudnns.end();
    });
    merge(registry, found, store);
    if (name && !found.toolkits.empty()) {
      rename_entry(registry, registry.toolkits, found.toolkits.front(), *name);
    } else if (name) {
      rename_entry(registry, registry.cudnns, found.cudnns.back(), *name);
    }
  });
  return found;
}

Scan scan(const Host& host, const Store& store, Saving saving) {
  Registry own = read_registry(store.root);
  Paths roots = candidate_roots(host, store);
  std::ranges::for_each(own.toolkits, [&](const Toolkit& toolkit) { roots.push_back(toolkit.root); });
  std::ranges::for_each(own.cudnns, [&](const Cudnn& cudnn) { roots.push_back(cudnn.root); });
  std::set<std::string> seen;
  std::erase_if(
      roots, [&](const Path& root) { return !seen.insert(root).second || !why_unregistrable(root).empty(); });
  const Entries found = inspect(host, roots, with_site(own, store));

  Scan result;
  const auto apply = [&](Registry& registry) {
    Entries wanted = found;
    const Registry visible = with_site(registry, store);
    drop_unwanted(wanted.toolkits, registry.removed, registry.toolkits, visible.toolkits);
    drop_unwanted(wanted.cudnns, registry.removed, registry.cudnns, visible.cudnns);
    result.added = merge(registry, wanted, store);
    result.visible = with_site(registry, store);
  };
  if (saving == Saving::required) {
    edit_registry(store, apply);
  } else if (saving == Saving::never || found.empty() || !try_edit_registry(store, apply)) {
    apply(own);
  }
  return result;
}

Entries entries_named(const Registry& registry, std::string_view name) {
  const Spec spec = Spec::require(name, "the command line");
  const bool exact = registry.has_name(name);
  const bool of_cudnn = lowercase(name).starts_with("cudnn");
  const auto is_meant = [&](const auto& entry, bool right_kind) {
    return exact ? entry.name == name
                 : right_kind && spec.kind == Spec::Kind::version && entry.version.starts_with(spec.version);
  };
  Entries named;
  Strings names;
  for (const Toolkit& toolkit : registry.toolkits) {
    if (is_meant(toolkit, !of_cudnn)) {
      named.toolkits.push_back(toolkit);
      names.push_back(toolkit.name);
    }
  }
  for (const Cudnn& cudnn : registry.cudnns) {
    if (is_meant(cudnn, of_cudnn)) {
      named.cudnns.push_back(cudnn);
      names.push_back(cudnn.name);
    } else if (find_place(named.toolkits, cudnn.root) != named.toolkits.end() &&
               named.toolkits.front().layout != "debian") {
      named.cudnns.push_back(cudnn);
    }
  }
  if (names.empty()) {
    throw Error{fmt::format("nothing is registered as '{}'", name), Hint{"'cudaenv list' shows the names"}};
  }
  if (names.size() > 1) {
    throw Error{fmt::format("'{}' fits several entries: {}", name, join(names, ", ")),
                Hint{"give one of those names"}};
  }
  return named;
}

void unregister(const Store& store, const Entries& entries, Rescans rescans) {
  edit_registry(store, [&](Registry& registry) {
    const auto drop = [&](auto& stored, const auto& unwanted) {
      for (const auto& entry : unwanted) {
        std::erase_if(stored, [&](const auto& other) { return place_of(other) == place_of(entry); });
        if (rescans == Rescans::skip_it && !contains(registry.removed, place_of(entry))) {
          registry.removed.push_back(place_of(entry));
        }
      }
    };
    drop(registry.toolkits, entries.toolkits);
    drop(registry.cudnns, entries.cudnns);
  });
}

} // namespace cudaenv
