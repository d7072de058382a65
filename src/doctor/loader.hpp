// A model of glibc's loader. It reads files and runs nothing.
#pragma once

#include "doctor/loader_cache.hpp"
#include "util/elf.hpp"

#include <deque>

namespace cudaenv::doctor {

struct Library;

/// Why the loader comes to a file. From `rpath` on, this is the order of its search.
enum class Via { path, mapped, preload, rpath, library_path, runpath, cache, default_folder, wheel };

struct Place {
  Path path;
  Via via = Via::path;
  std::string entry;              ///< the entry of the search path, as it is spelled there
  const Library* owner = nullptr; ///< whose RPATH or RUNPATH that is
};

/// A loaded file: the program, or a library.
struct Library {
  std::string name; ///< what it was first asked for by
  Place place;
  Path real;
  ElfFile elf;
  Linkage linkage;
  const Library* user = nullptr; ///< who first asked for it
  bool linked = false;           ///< `user` lists it as needed, and so hands its RPATH down
  ElfExports exports{elf};
};

/// One request for a library, and how it ended.
struct Lookup {
  std::string name;
  const Library* user = nullptr;
  bool linked = false;
  const Library* found = nullptr;
  std::optional<Place> damaged_file; ///< a file of that name that is no library, and ended the search
};

/// One process. Unlike the real loader it goes on after a failure, so as to find them all.
class Loader {
public:
  /// `wheels` are tried last, as a framework does that falls back on them.
  Loader(Host host, std::vector<CachedLibrary> cache, Paths wheels = {});

  // Libraries point at each other.
  Loader(const Loader&) = delete;
  Loader(Loader&&) = default;

  /// The same process a little later, with other folders to try last. It shares what is loaded so far, and
  /// its `libraries` and `lookups` are only those that follow.
  Loader continued(Paths wheels) const;

  /// Takes a file that a running process has mapped as loaded. Call it before `start`.
  void adopt(const Path& file);

  /// Loads a program, LD_PRELOAD and all that they need. Without a program, a plain one is assumed.
  void start(const Path& program = {});

  /// As dlopen, called from `caller`, or from the program if that is null. Null if the file is not found.
  const Library* open(const std::string& name, const Library* caller = nullptr);

  /// Every file of that name that `user` could be given, best first. Those for other machines are left out.
  std::vector<Place> places(const std::string& name, const Library* user) const;

  /// The names that start with `prefix` in all the places that `user` searches.
  Strings visible_names(std::string_view prefix, const Library* user) const;

  /// The loaded library that answers to this name.
  const Library* loaded(std::string_view name) const;

  const Library* program() const { return m_program; }
  const std::deque<Library>& libraries() const { return m_loaded->libraries; }
  /// Those, after the libraries of the loader that this one continues.
  std::vector<const Library*> all_libraries() const;
  const std::vector<Lookup>& lookups() const { return m_lookups; }

private:
  struct Loaded {
    std::shared_ptr<const Loaded> earlier;
    std::deque<Library> libraries;
    std::map<std::string, const Library*, std::less<>> by_name;
    std::map<std::string, const Library*> by_file;
  };

  Loader() = default;

  void add_folders(std::vector<Place>& folders, std::string_view list, Via via, const Library* owner) const;
  std::vector<Place> folders_before_cache(const Library* user) const;
  std::vector<Place> folders_after_cache(std::string_view name) const;
  Lookup look_up(const std::string& name, const Library* user, bool linked);
  const Library* load(const Place& place, const Lookup& lookup);
  void load_what_is_needed();

  std::shared_ptr<const Host> m_host;
  std::shared_ptr<const std::vector<CachedLibrary>> m_cache;
  Paths m_wheels;
  const Library* m_program = nullptr;
  std::shared_ptr<Loaded> m_loaded = std::make_shared<Loaded>();
  std::size_t m_completed = 0; ///< so many libraries have had their needs looked up
  std::vector<Lookup> m_lookups;
};

} // namespace cudaenv::doctor
