// The Python environment's own faults: a file that belongs to two wheels, and builds that have no CUDA.
#include "catalog/file_names.hpp"
#include "doctor/checks.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

bool is_nvidias_or_a_frameworks(std::string_view file) {
  const auto holds_it = [&](const FrameworkTraits& framework) { return file.starts_with(framework.folder); };
  return file.starts_with("nvidia/") || std::ranges::any_of(all_frameworks(), holds_it);
}

std::string requirement_of(const Package& package) {
  return package.name + "==" + package.version.text();
}

/// Of two wheels that overlap, the one to keep: for the CUDA in use, or for the GPU rather than the CPU.
bool is_wanted(const SystemSnapshot& snapshot, const Package& package) {
  return package.name.ends_with("-gpu") ||
         std::ranges::any_of(snapshot.processes, [&](const SimulatedProcess& process) {
           return process.framework &&
                  contains_text(package.name, fmt::format("-cu{}", process.cuda.major()));
         });
}

void check_overlaps(const SystemSnapshot& snapshot, Findings& findings) {
  std::map<Path, const Package*> owners;
  std::map<std::pair<const Package*, const Package*>, Strings> overlaps;
  for (const Package& package : snapshot.python->packages) {
    const std::string record = read_head(package.metadata / "RECORD", 64 * k_mib);
    for (const std::string_view line : split_views(record, '\n')) {
      const std::string_view file = line.substr(0, line.find(','));
      const std::string_view name = file.substr(file.rfind('/') + 1);
      if (!library_stem(name).empty() && (is_cuda_library(name) || is_nvidias_or_a_frameworks(file))) {
        if (const Package* owner = owners.emplace(package.site() / file, &package).first->second;
            owner != &package) {
          overlaps[{owner, &package}].push_back(
              fmt::format("both list {}", (package.site() / file).string()));
        }
      }
    }
  }
  for (auto& overlap : overlaps) {
    const bool keep_first = is_wanted(snapshot, *overlap.first.first);
    const Package& kept = *(keep_first ? overlap.first.first : overlap.first.second);
    const Package& other = *(keep_first ? overlap.first.second : overlap.first.first);
    overlap.second.resize(std::min<std::size_t>(overlap.second.size(), 3));
    overlap.second.emplace_back(
        "the one that was installed last overwrote the other, and removing either breaks both");
    findings.push_back(
        {Cause::wheels_overlap, Severity::error,
         fmt::format("the wheels {} {} and {} {} own the same files", other.name, other.version.text(),
                     kept.name, kept.version.text()),
         overlap.second,
         change_packages(step::ChangePackages::Action::remove, {other.name}) +
             change_packages(step::ChangePackages::Action::reinstall, {requirement_of(kept)})});
  }
}

} // namespace

void check_packages(const SystemSnapshot& snapshot, Findings& findings) {
  if (!snapshot.python) {
    return;
  }
  check_overlaps(snapshot, findings);
  for (const InstalledFramework& framework : snapshot.frameworks) {
    const std::string title = title_of(framework.release);
    if (!framework.uses_cuda) {
      findings.push_back({Cause::framework_without_cuda,
                          Severity::note,
                          title + " is a build without CUDA, so it never uses the GPU",
                          {"its package is " + framework.package}});
    } else if (builds_of(framework.release).empty()) {
      findings.push_back({Cause::framework_unknown, Severity::note,
                          title + " is unknown to this release of cudaenv, so only its files were judged"});
    }
  }
}

} // namespace cudaenv::doctor
