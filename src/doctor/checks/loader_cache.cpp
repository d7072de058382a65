// The loader cache, ld.so.conf and the disk must agree.
#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

#include <set>

namespace cudaenv::doctor {
namespace {

bool is_nvidia_soname(std::string_view name) {
  return (is_cuda_library(name) || name == k_driver_soname) && !version_in_name(name).empty();
}

/// Whether a process asks for the name, and LD_LIBRARY_PATH or a search path of its own does not settle it.
bool depends_on_cache(const SystemSnapshot& snapshot, const std::string& name) {
  return std::ranges::any_of(snapshot.processes, [&](const SimulatedProcess& process) {
    if (process.kind == SimulatedProcess::Kind::environment) {
      const std::vector<Place> places = process.loader.places(name, nullptr);
      return places.empty() ? !snapshot.has_selection() : places.front().via >= Via::cache;
    }
    return std::ranges::any_of(process.loader.lookups(), [&](const Lookup& lookup) {
      return lookup.name == name && (lookup.found == nullptr || lookup.found->place.via >= Via::cache);
    });
  });
}

void check_freshness(const SystemSnapshot& snapshot, Findings& findings) {
  Finding stale{Cause::cache_stale,
                Severity::note,
                "the loader cache does not match the disk",
                {},
                fix_by(step::Run{{"ldconfig"}, true})};
  std::set<Path> reported;
  const auto add = [&](const Path& file, std::string evidence) {
    if (reported.insert(file.parent_path()).second) {
      stale.evidence.push_back(std::move(evidence));
    }
    stale.severity = depends_on_cache(snapshot, file.filename()) ? Severity::warning : stale.severity;
  };
  std::set<std::string> cached;
  for (const CachedLibrary& entry : snapshot.cache) {
    if (is_nvidia_soname(entry.name) && is_file(entry.path)) {
      cached.insert(change_stamp(entry.path));
    } else if (is_nvidia_soname(entry.name)) {
      add(entry.path, fmt::format("it lists {}, which is gone", entry.path.string()));
    }
  }
  for (const ConfiguredFolder& listed : snapshot.configured) {
    for (const std::string& name : list_names(listed.folder, "lib")) {
      const Path file = listed.folder / name;
      const auto elf =
          is_nvidia_soname(name) && !cached.contains(change_stamp(file)) ? ElfFile::open(file) : std::nullopt;
      if (elf && elf->is_native() && elf->linkage().soname == name &&
          !contains(default_library_folders(snapshot.host.sysroot), listed.folder)) {
        add(file,
            fmt::format("it lacks {}, though {} lists that folder", file.string(), listed.file.string()));
      }
    }
  }
  if (!stale.evidence.empty()) {
    findings.push_back(std::move(stale));
  }
}

void check_unlisted(const SystemSnapshot& snapshot, Findings& findings) {
  if (!is_file(snapshot.host.system("/etc/ld.so.conf"))) {
    return;
  }
  std::set<Path> listed;
  Paths folders = default_library_folders(snapshot.host.sysroot);
  for (const ConfiguredFolder& configured : snapshot.configured) {
    folders.push_back(configured.folder);
  }
  for (const Path& folder : folders) {
    listed.insert(real_path(folder).value_or(folder));
  }
  // A container's runtime caches the driver's folder like this on purpose, so only the toolkits' count.
  for (const CachedLibrary& entry : snapshot.cache) {
    const Path folder = entry.path.parent_path();
    if (is_cuda_library(entry.name) && is_file(entry.path) && depends_on_cache(snapshot, entry.name) &&
        listed.insert(*real_path(folder)).second) {
      findings.push_back(
          {Cause::cache_unlisted,
           Severity::warning,
           fmt::format("{} is in the loader cache only until ldconfig next runs", folder.string()),
           {fmt::format("the cache has {}, but ld.so.conf does not list that folder", entry.path.string())},
           fix_by(step::Run{{"sh", "-c", R"(echo "$0" >>"$1")", folder,
                             snapshot.host.system("/etc/ld.so.conf.d/cuda-local.conf")},
                            true},
                  step::Run{{"ldconfig"}, true})});
    }
  }
}

void check_duplicates(const SystemSnapshot& snapshot, Findings& findings) {
  std::map<std::string, Path> winners;
  std::map<Path, Finding> by_loser; // two toolkits of one major share dozens of sonames
  for (const CachedLibrary& entry : snapshot.cache) {
    if (!is_cuda_library(entry.name) || version_in_name(entry.name).empty() || !is_file(entry.path)) {
      continue;
    }
    const Path& winner = winners.emplace(entry.name, entry.path).first->second;
    if (change_stamp(winner) == change_stamp(entry.path) || !depends_on_cache(snapshot, entry.name)) {
      continue;
    }
    const auto first = toolkit_around(snapshot.host, winner);
    const auto second = toolkit_around(snapshot.host, entry.path);
    // cuRAND and cuSOLVER keep their sonames across CUDA majors, and NVIDIA's packages cache every major.
    const bool by_design = !cudnn_kind()->owns_library(entry.name) && first && second &&
                           first->version.major() != second->version.major();
    Finding& finding =
        by_loser.try_emplace(entry.path.parent_path(), Finding{.cause = Cause::cache_duplicate})
            .first->second;
    if (finding.summary.empty() || library_stem(entry.name) == "libcudnn") {
      finding.summary = fmt::format("the loader cache has another {} ahead of that in {}", entry.name,
                                    entry.path.parent_path().string());
    }
    finding.severity = by_design ? finding.severity : Severity::warning;
    finding.evidence.push_back(fmt::format("{} wins over {}, whichever CUDA a program is for",
                                           winner.string(), entry.path.string()));
    const auto& meant = snapshot.toolkit ? snapshot.toolkit : second;
    finding.fix = meant ? with_library_folders(snapshot, mend_toolkit(meant->version.series()))
                        : prepend_entry("LD_LIBRARY_PATH", entry.path.parent_path());
  }
  for (auto& entry : by_loser) {
    findings.push_back(std::move(entry.second));
  }
}

} // namespace

void check_loader_cache(const SystemSnapshot& snapshot, Findings& findings) {
  check_freshness(snapshot, findings);
  check_unlisted(snapshot, findings);
  check_duplicates(snapshot, findings);
}

} // namespace cudaenv::doctor
