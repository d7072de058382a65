#include "installer/plan/releases.hpp"

#include "catalog/cudnns.hpp"
#include "catalog/table.hpp"
#include "catalog/toolkits.hpp"
#include "model/component.hpp"

namespace cudaenv {
namespace {

/// Earlier manifests exist, but hold no toolkit.
bool has_toolkit_manifest(const Version& release) {
  return release >= *Version::parse("11.4.2");
}

Releases newest_first(Releases releases, const Version& wanted) {
  std::erase_if(releases, [&](const Release& release) { return !release.version.starts_with(wanted); });
  std::ranges::stable_sort(releases, std::greater{}, &Release::version);
  return releases;
}

/// For each release before the redistributables, the build that is nearest to the toolkit.
Releases old_cudnns(const Version& cuda) {
  static const Table k_table{
#include "embedded/cudnn-archives.tsv.inc"
  };
  Releases releases;
  for (const Table::Row& row : k_table.rows()) {
    const Release release{row.version("cudnn").first(3), std::string{row["url"]}, std::string{row["sha256"]}};
    const Version build = row.version("cuda");
    if (!is_built_for(build, cuda)) {
      continue;
    }
    if (releases.empty() || releases.back().version != release.version) {
      releases.push_back(release);
    } else if (build <= cuda) {
      releases.back() = release;
    }
  }
  return releases;
}

} // namespace

Version release_meant(const Version& wanted) {
  for (const std::string_view component : {"cudart", "nvcc"}) {
    if (const auto releases = releases_with_build(component, wanted); !releases.empty()) {
      return releases.back();
    }
  }
  return wanted;
}

Releases toolkit_releases(const Version& wanted, const Index& index, const Strings& platforms) {
  static const Table k_runfiles{
#include "embedded/runfiles.tsv.inc"
  };
  const Version meant = release_meant(wanted);
  Releases releases;
  for (const Table::Row& row : k_runfiles.rows()) {
    if (row["platform"] == platforms.front()) {
      releases.push_back({row.version("release"), std::string{row["url"]}, std::string{row["sha256"]}});
    }
  }
  for (const Version& release : meant.size() == 3 ? std::vector{meant} : index.value_or(known_releases())) {
    if (has_toolkit_manifest(release)) {
      releases.push_back({release});
    }
  }
  return newest_first(std::move(releases), meant);
}

Releases cudnn_releases(const Version& wanted, const Version& cuda, const Index& index,
                        const Strings& platforms) {
  std::vector<Version> known;
  for (const CudnnBuild& build : cudnn_builds_for(cuda)) {
    if (build.in_redist) {
      known.push_back(build.version);
    }
  }
  const Version first_manifest{8, 5};
  const Version newest_known = cudnn_builds_for(known_releases().back()).back().version;
  const Version meant = wanted.first(3);
  Releases releases = platforms.front() == "linux-x86_64" ? old_cudnns(cuda) : Releases{};
  for (const Version& release : meant.size() == 3 ? std::vector{meant} : index.value_or(known)) {
    const bool beyond_tables = release > newest_known || cuda.major() > known_releases().back().major();
    if (release >= first_manifest && (beyond_tables || cudnn_min_capability(release, cuda))) {
      releases.push_back({release});
    }
  }
  // The table has 5.1 and 6.0 under two numbers, and their headers state three.
  return newest_first(std::move(releases), meant.major() < 7 ? meant.series() : meant);
}

Releases listed_releases(const Version& wanted, const Index& index) {
  if (wanted.size() >= 3) {
    return {{wanted.first(3)}};
  }
  Releases releases;
  for (const Version& release : index.value_or(std::vector<Version>{})) {
    releases.push_back({release});
  }
  return newest_first(std::move(releases), wanted);
}

bool drops_a_gpu(const Version& cudnn, const Version& cuda, const std::vector<Version>& capabilities) {
  // No release has taken a GPU back, so one that is newer than the tables needs at least what the last did.
  Version oldest_served;
  for (const CudnnBuild& build : cudnn_builds_for(cuda)) {
    if (build.version <= cudnn) {
      oldest_served = build.min_capability;
    }
  }
  const auto targets = gpu_targets(cuda);
  return std::ranges::any_of(capabilities, [&](const Version& capability) {
    return !capability.empty() && capability < oldest_served &&
           gpu_fit(targets, capability) != GpuFit::too_old;
  });
}

} // namespace cudaenv
