#include "layout/layouts.hpp"
#include "layout/owner.hpp"
#include "layout/platform.hpp"
#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

bool is_packaged(const Toolkit& toolkit, const Path& sysroot) {
  const Version& version = toolkit.version;
  if (toolkit.root != sysroot / fmt::format("usr/local/cuda-{}.{}", version.major(), version.minor())) {
    return false;
  }
  return is_file(sysroot /
                 fmt::format("var/lib/dpkg/info/cuda-cudart-{}-{}.list", version.major(), version.minor())) ||
         is_present(sysroot / fmt::format("etc/alternatives/cuda-{}", version.major()));
}

/// 10.1 and 10.2 put cuBLAS among the system's libraries, and later updates of 10.1's under cuda-10.2.
void add_outside_cublas(Toolkit& toolkit, const Path& sysroot) {
  const Path sibling = toolkit.root.parent_path() / "cuda-10.2";
  const std::array<std::pair<Path, Path>, 3> places{
      {{sibling / "lib64", sibling / "include"},
       {sysroot / "usr/lib" / k_triplet, sysroot / "usr/include"},
       {sysroot / "usr/lib64", sysroot / "usr/include"}}};
  for (const auto& [libraries, headers] : places) {
    if (is_file(libraries / "libcublas.so.10")) {
      toolkit.parts.libraries.push_back(
          {libraries, true, {"libcublas.so.10", "libcublasLt.so.10", "libnvblas.so.10"}});
      toolkit.parts.headers.push_back({headers, true, {"cublas", "nvblas.h"}});
      toolkit.parts.standard = false;
      return;
    }
  }
}

} // namespace

Toolkit standard_layout(const Path& root) {
  Toolkit toolkit{.root = root, .layout = Layout::runfile};
  Parts& parts = toolkit.parts;
  const bool shared = is_shared_root(root);
  const Path target = target_folder(root);
  const Path libraries = first_folder({root / "lib64", (target.empty() ? root : target) / "lib"});
  const Path headers = first_folder({root / "include", (target.empty() ? root : target) / "include"});
  add_folder_if_present(parts.programs, root / "bin", shared);
  add_folder_if_present(parts.libraries, libraries, shared);
  add_folder_if_present(parts.headers, headers, shared);
  if (is_folder(libraries / "stubs") && !libraries.empty()) {
    parts.stubs.push_back(libraries / "stubs");
  }
  parts.cupti = is_folder(root / "extras/CUPTI/lib64") ? root / "extras/CUPTI" : Path{};
  parts.nvvm = first_folder({root / "nvvm"});
  parts.libdevice = first_folder({root / "nvvm/libdevice"});
  parts.pkgconfig = first_folder({root / "pkgconfig", root / "lib64/pkgconfig", root / "pkg-config"});
  parts.standard = !shared && libraries == root / "lib64" && (headers.empty() || headers == root / "include");
  return toolkit;
}

void complete_standard_layout(Toolkit& toolkit, const Path& sysroot) {
  if (is_packaged(toolkit, sysroot)) {
    toolkit.layout = Layout::package;
  } else if (read_link(toolkit.root / "lib64") == Path{"lib"} && is_file(toolkit.root / "version.json")) {
    toolkit.layout = Layout::redist;
  }
  if (has_outside_cublas(toolkit.version) && !find_in(toolkit.parts.libraries, "libcublas.so.10")) {
    add_outside_cublas(toolkit, sysroot);
  }
}

} // namespace cudaenv
