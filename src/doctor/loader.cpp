#include "doctor/loader.hpp"

#include "catalog/file_names.hpp"
#include "doctor/libraries.hpp"

#include <unistd.h>

namespace cudaenv::doctor {
namespace {

std::string with_token(std::string_view text, const std::string& token, const std::string& value) {
  return replace_all(replace_all(text, "${" + token + "}", value), "$" + token, value);
}

/// The loader passes over what it cannot open and what is for another machine, and stops at anything else.
bool draws_attention(const Path& file) {
  if (::access(file.c_str(), R_OK) != 0) {
    return false;
  }
  const auto elf = ElfFile::open(file);
  return !elf || elf->is_native();
}

} // namespace

Loader::Loader(Host host, std::vector<CachedLibrary> cache, Paths wheels)
    : m_host{std::make_shared<const Host>(std::move(host))},
      m_cache{std::make_shared<const std::vector<CachedLibrary>>(std::move(cache))}, m_wheels{
                                                                                         std::move(wheels)} {}

Loader Loader::continued(Paths wheels) const {
  Loader later;
  later.m_host = m_host;
  later.m_cache = m_cache;
  later.m_wheels = std::move(wheels);
  later.m_program = m_program;
  later.m_loaded->earlier = m_loaded;
  return later;
}

std::vector<const Library*> Loader::all_libraries() const {
  std::vector<const Library*> all;
  for (const Loaded* part = m_loaded.get(); part != nullptr; part = part->earlier.get()) {
    auto at = all.begin();
    for (const Library& library : part->libraries) {
      at = std::next(all.insert(at, &library));
    }
  }
  return all;
}

void Loader::add_folders(std::vector<Place>& folders, std::string_view list, Via via,
                         const Library* owner) const {
  const Library* const home = owner != nullptr ? owner : m_program;
  // The kernel tells a program's origin, with links resolved. A library's is where it was found.
  Path origin;
  if (home != nullptr) {
    origin = (home == m_program ? home->real : home->place.path).parent_path();
  }
  for (const std::string& entry : split(list, ':')) {
    std::string folder = with_token(entry, "ORIGIN", origin);
    if (contains_text(folder, "LIB")) {
      folder = with_token(folder, "LIB", default_library_folders("/").front().relative_path());
    }
    folders.push_back({m_host->cwd / folder, via, entry, owner});
  }
}

std::vector<Place> Loader::folders_before_cache(const Library* user) const {
  std::vector<Place> folders;
  const auto add_rpath = [&](const Library* owner) {
    if (owner != nullptr && owner->linkage.rpath && !owner->linkage.runpath) {
      add_folders(folders, *owner->linkage.rpath, Via::rpath, owner);
    }
  };
  const bool has_runpath = user != nullptr && user->linkage.runpath;
  if (!has_runpath) {
    for (const Library* owner = user; owner != nullptr && owner != m_program;
         owner = owner->linked ? owner->user : nullptr) {
      add_rpath(owner);
    }
    add_rpath(m_program);
  }
  add_folders(folders, replace_all(m_host->environment.get("LD_LIBRARY_PATH"), ";", ":"), Via::library_path,
              nullptr);
  if (has_runpath) {
    add_folders(folders, *user->linkage.runpath, Via::runpath, user);
  }
  return folders;
}

std::vector<Place> Loader::folders_after_cache(std::string_view name) const {
  std::vector<Place> folders;
  const auto add = [&](const Paths& paths, Via via) {
    for (const Path& path : paths) {
      folders.push_back({path, via});
    }
  };
  add(default_library_folders(m_host->sysroot), Via::default_folder);
  // A sysroot stands for the machine's CUDA. It need not hold a C library.
  if (m_host->sysroot != "/" && !is_cuda_library(name) && !is_driver_library(name)) {
    add(default_library_folders("/"), Via::default_folder);
  }
  add(m_wheels, Via::wheel);
  return folders;
}

std::vector<Place> Loader::places(const std::string& name, const Library* user) const {
  std::vector<Place> found;
  const auto try_folders = [&](std::vector<Place> folders) {
    for (Place& place : folders) {
      place.path /= name;
      if (draws_attention(place.path)) {
        found.push_back(std::move(place));
      }
    }
  };
  if (contains_text(name, "/")) {
    try_folders({{m_host->cwd}});
    return found;
  }
  try_folders(folders_before_cache(user != nullptr ? user : m_program));
  std::vector<Place> in_cache;
  for (const CachedLibrary& cached : *m_cache) {
    if (cached.name == name) {
      in_cache.push_back({cached.path.parent_path(), Via::cache});
    }
  }
  // Only the first entry of the cache is ever tried. If it is sound, the others are what it shadows.
  if (!in_cache.empty() && draws_attention(in_cache.front().path / name)) {
    try_folders(std::move(in_cache));
  }
  try_folders(folders_after_cache(name));
  return found;
}

Strings Loader::visible_names(std::string_view prefix, const Library* user) const {
  Strings names;
  for (const auto& folders : {folders_before_cache(user), folders_after_cache(k_driver_soname)}) {
    for (const Place& folder : folders) {
      std::ranges::move(list_names(folder.path, prefix), std::back_inserter(names));
    }
  }
  for (const CachedLibrary& cached : *m_cache) {
    if (cached.name.starts_with(prefix)) {
      names.push_back(cached.name);
    }
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

const Library* Loader::loaded(std::string_view name) const {
  for (const Loaded* part = m_loaded.get(); part != nullptr; part = part->earlier.get()) {
    if (const auto found = part->by_name.find(name); found != part->by_name.end()) {
      return found->second;
    }
  }
  return nullptr;
}

const Library* Loader::load(const Place& place, const Lookup& lookup) {
  const std::string stamp = change_stamp(place.path);
  const Library* library = nullptr;
  for (const Loaded* part = m_loaded.get(); part != nullptr && library == nullptr;
       part = part->earlier.get()) {
    const auto found = part->by_file.find(stamp);
    library = found != part->by_file.end() ? found->second : nullptr;
  }
  if (library == nullptr) {
    const auto elf = ElfFile::open(place.path);
    if (!elf || elf->is_truncated()) {
      return nullptr;
    }
    library = &m_loaded->libraries.emplace_back(Library{lookup.name, place,
                                                        real_path(place.path).value_or(place.path), *elf,
                                                        elf->linkage(), lookup.user, lookup.linked});
    m_loaded->by_file.emplace(stamp, library);
    if (!library->linkage.soname.empty() && loaded(library->linkage.soname) == nullptr) {
      m_loaded->by_name.emplace(library->linkage.soname, library);
    }
  }
  m_loaded->by_name.emplace(lookup.name, library);
  return library;
}

Lookup Loader::look_up(const std::string& name, const Library* user, bool linked) {
  Lookup lookup{.name = name, .user = user, .linked = linked, .found = loaded(name)};
  if (lookup.found == nullptr) {
    if (const std::vector<Place> candidates = places(name, user); !candidates.empty()) {
      lookup.found = load(candidates.front(), lookup);
      lookup.damaged_file = lookup.found == nullptr ? std::optional{candidates.front()} : std::nullopt;
    }
  }
  return lookup;
}

void Loader::load_what_is_needed() {
  // Breadth first: the order decides whose search path finds a library that several need.
  for (; m_completed < libraries().size(); ++m_completed) {
    const Library& library = libraries()[m_completed];
    if (library.place.via == Via::mapped) {
      continue;
    }
    for (const std::string& name : library.linkage.needed) {
      m_lookups.push_back(look_up(name, &library, true));
    }
  }
}

void Loader::adopt(const Path& file) {
  load({file, Via::mapped}, {.name = file.filename()});
}

void Loader::start(const Path& program) {
  if (!program.empty()) {
    m_program = load({program}, {.name = program});
  }
  const std::string list = m_host->environment.get("LD_PRELOAD");
  for (const std::string& name : split(replace_all(list, " ", ":"), ':')) {
    const std::size_t before = libraries().size();
    // The loader only warns of a preload that it cannot find.
    if (!name.empty() && look_up(name, m_program, true).found != nullptr && libraries().size() > before) {
      Place& place = m_loaded->libraries.back().place;
      place = {place.path, Via::preload, name};
    }
  }
  load_what_is_needed();
}

const Library* Loader::open(const std::string& name, const Library* caller) {
  const Lookup lookup = look_up(name, caller != nullptr ? caller : m_program, false);
  m_lookups.push_back(lookup);
  load_what_is_needed();
  return lookup.found;
}

} // namespace cudaenv::doctor
