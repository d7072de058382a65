#include "installer/plan/manifest.hpp"

#include "catalog/kinds.hpp"
#include "fuzz.hpp"
#include "installer/plan/names.hpp"

#include <set>

namespace cudaenv {
namespace {

void check_archive(const ListedArchive& archive) {
  require(path_inside(archive.path) && is_made_of(archive.path, "._+-/"), "a path stays below the manifest");
  require(archive.sha256.size() == 64 && is_made_of(archive.sha256, ""), "every archive has a checksum");
  require(archive.size > 0, "every archive has a size");
  require(is_made_of(archive.component, "_") && !contains_text(archive.component, "driver"),
          "no part of the driver is offered");
}

void check_choice(const Manifest& manifest) {
  const Strings platforms{"linux-x86_64", "linux-sbsa"};
  std::set<std::string> components;
  for (const ListedArchive& archive : toolkit_archives(manifest, platforms, Profile::standard)) {
    require(components.insert(archive.component).second, "a component is fetched once");
  }
  require(components.empty() || (components.contains("cuda_nvcc") && components.contains("cuda_cudart")),
          "a toolkit has nvcc and the runtime");
  const auto cudnn = component_archive(manifest, cudnn_kind(), platforms, {12, 4});
  require(!cudnn || (cudnn->component == "cudnn" && cudnn->cuda.major() == 12), "cuDNN suits the toolkit");
}

} // namespace

void check(std::string_view text) {
  const std::vector<Version> releases = parse_index(text);
  require(std::ranges::is_sorted(releases), "the index is in order");
  for (const Version& release : releases) {
    require(contains_text(text, "redistrib_" + release.text() + ".json"), "the index links to each release");
  }
  if (const auto manifest = unless_refused("redistrib", [&] { return parse_manifest(text, "redistrib"); })) {
    std::ranges::for_each(*manifest, check_archive);
    check_choice(*manifest);
  }
}

} // namespace cudaenv
