// conda: `cudatoolkit` and NVIDIA's own early packages lie flat in the prefix, conda-forge's from 12 under
// targets/.
#include "layout/layouts.hpp"

namespace cudaenv {

std::optional<Toolkit> conda_layout(const Path& root) {
  if (!is_folder(root / "conda-meta")) {
    return std::nullopt;
  }
  Toolkit toolkit{.root = root, .layout = Layout::conda};
  Parts& parts = toolkit.parts;
  if (const Path target = target_folder(root); !target.empty()) {
    add_folder_if_present(parts.libraries, target / "lib", false);
    add_folder_if_present(parts.headers, target / "include", false);
  }
  add_folder_if_present(parts.libraries, root / "lib", true);
  add_folder_if_present(parts.headers, root / "include", true);
  // Without a profile, bin/nvcc is the script of `nvcc_linux-64`, which calls $CUDA_HOME/bin/nvcc: itself, in
  // a view.
  if (is_file(root / "bin/nvcc.profile") || !is_present(root / "bin/nvcc")) {
    add_folder_if_present(parts.programs, root / "bin", true);
  }
  for (const Folder& folder : parts.libraries) {
    if (is_folder(folder.path / "stubs")) {
      parts.stubs.push_back(folder.path / "stubs");
    }
  }
  parts.nvvm = first_folder({root / "nvvm"});
  parts.libdevice =
      is_file(root / "lib/libdevice.10.bc") ? root / "lib" : first_folder({root / "nvvm/libdevice"});
  parts.pkgconfig = first_folder({root / "lib/pkgconfig"});

  // The package's version is the release, which one runtime build does not always tell.
  constexpr std::string_view k_package = "cudatoolkit-";
  for (const std::string& record : list_names(root / "conda-meta", k_package)) {
    toolkit.version = Version::parse_prefix(record.substr(k_package.size())).value_or(toolkit.version);
  }
  return toolkit;
}

} // namespace cudaenv
