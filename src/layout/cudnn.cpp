// Finding cuDNNs: in a toolkit, an unpacked archive, a system folder, a conda prefix or a wheel.
#include "catalog/file_names.hpp"
#include "layout/cudnn_files.hpp"
#include "layout/platform.hpp"
#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// What a main library's file name says: everything, only the major, or nothing.
Version release_in_name(const std::string& name) {
  Version version = version_in_name(name);
  // cuDNN 2 and 3 are named for their CUDA: libcudnn.so.6.5.48 and libcudnn.so.7.0.64.
  if (version.starts_with({6, 5})) {
    return *Version::parse("2");
  }
  if (version.starts_with({7, 0}) && (version.size() == 2 || version.part(2) > 20)) {
    return *Version::parse("3");
  }
  return version.first(3);
}

/// Finds the header that states this library's version, which also completes a version known only in part.
void attach_header(Cudnn& cudnn) {
  const int major = cudnn.version.major();
  const Path include = cudnn.root / "include";
  Paths folders{include / k_triplet, include, cudnn.root};
  for (const std::string_view target : k_targets) {
    folders.push_back(cudnn.root / "targets" / target / "include");
  }
  for (const Path& folder : folders) {
    for (const std::string& name : Strings{fmt::format("cudnn_version_v{}.h", major), "cudnn_version.h",
                                           fmt::format("cudnn_v{}.h", major), "cudnn.h"}) {
      const auto stated = cudnn_header_version(read_head(folder / name, 8 * k_kib));
      if (stated && stated->starts_with(cudnn.version)) {
        cudnn.version = *stated;
        cudnn.header = folder / name;
        return;
      }
    }
  }
}

} // namespace

std::vector<Cudnn> recognise_cudnns(const Path& root) {
  Paths folders{root / "lib64", root / "lib", root / "lib" / k_triplet, root};
  for (const std::string_view target : k_targets) {
    // In NVIDIA's trees lib64 is a link to it, and every switch would list it twice.
    if (const Path folder = Path{"targets"} / target / "lib"; read_link(folders.front()) != folder) {
      folders.push_back(root / folder);
    }
  }
  std::vector<Cudnn> files;
  for (const Path& folder : folders) {
    for (const std::string& name : list_names(folder, "libcudnn.so")) {
      const auto file = real_path(folder / name);
      if (file && is_file(*file) && std::ranges::find(files, *file, &Cudnn::library) == files.end()) {
        files.push_back({.version = release_in_name(file->filename()), .library = *file});
      }
    }
  }

  std::vector<Cudnn> cudnns;
  for (Cudnn cudnn : files) {
    // `cp` without -P turns the links into further copies of the fully named file.
    const auto says_more = [&](const Cudnn& other) {
      return other.version.starts_with(cudnn.version) &&
             other.library.filename().native().size() > cudnn.library.filename().native().size();
    };
    if (std::ranges::any_of(files, says_more)) {
      continue;
    }
    cudnn.root = real_path(root).value_or(root);
    attach_header(cudnn);
    if (!cudnn.version.empty()) {
      cudnns.push_back(std::move(cudnn));
    }
  }
  std::ranges::sort(cudnns, {}, &Cudnn::version);
  return cudnns;
}

} // namespace cudaenv
