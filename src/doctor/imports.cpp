#include "doctor/imports.hpp"

#include "catalog/file_names.hpp"

#include <cctype>
#include <set>

namespace cudaenv::doctor {
namespace {

bool is_pythons_or_drivers(std::string_view symbol) {
  const bool is_drivers = symbol.size() > 2 && symbol.starts_with("cu") &&
                          std::isupper(static_cast<unsigned char>(symbol[2])) != 0;
  return is_drivers || starts_with_any(symbol, std::array{"Py", "_Py", "nvml"});
}

} // namespace

Strings missing_below(const Loader& loader, const Library& library) {
  Strings missing;
  std::set<const Library*> seen{&library};
  for (std::vector<const Library*> waiting{&library}; !waiting.empty();) {
    const Library* const user = waiting.back();
    waiting.pop_back();
    for (const std::string& name : user->linkage.needed) {
      const Library* const needed = loader.loaded(name);
      if (needed == nullptr && !contains(missing, name)) {
        missing.push_back(name);
      } else if (needed != nullptr && seen.insert(needed).second) {
        waiting.push_back(needed);
      }
    }
  }
  return missing;
}

std::vector<Import> undefined_imports(const Loader& loader) {
  const std::vector<const Library*> all = loader.all_libraries();
  std::vector<Import> undefined;
  const Library* last = nullptr; // neighbouring imports tend to come from one library
  for (const Library& library : loader.libraries()) {
    if (!std::ranges::all_of(missing_below(loader, library), is_driver_library)) {
      continue;
    }
    for (const ElfSymbol& symbol : library.elf.imports()) {
      const std::uint32_t hash = ElfExports::hash_of(symbol.name);
      const auto defines = [&](const Library* other) {
        return other != nullptr && other->exports.defines(symbol, hash);
      };
      if (is_pythons_or_drivers(symbol.name) || defines(last)) {
        continue;
      }
      if (const auto found = std::ranges::find_if(all, defines); found != all.end()) {
        last = *found;
      } else {
        undefined.push_back({&library, symbol});
      }
    }
  }
  std::ranges::sort(undefined, {}, [](const Import& import) {
    return std::pair{std::string_view{import.user->name}, import.symbol.name};
  });
  return undefined;
}

} // namespace cudaenv::doctor
