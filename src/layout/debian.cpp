// Debian's and Ubuntu's nvidia-cuda-toolkit, which is spread over /usr.
#include "layout/layouts.hpp"
#include "layout/platform.hpp"

namespace cudaenv {

std::optional<Toolkit> debian_layout(const Path& root) {
  const Path own = root / "lib/nvidia-cuda-toolkit";
  const Path libraries = root / "lib" / k_triplet;
  if (!is_folder(own) && list_names(libraries, "libcudart.so").empty()) {
    return std::nullopt;
  }
  Toolkit toolkit{.root = root, .layout = Layout::debian};
  Parts& parts = toolkit.parts;
  // First, because bin/nvcc is only a script that calls it.
  add_folder_if_present(parts.programs, own / "bin", true);
  add_folder_if_present(parts.programs, root / "bin", true);
  add_folder_if_present(parts.headers, root / "include", true);
  add_folder_if_present(parts.libraries, libraries, true);
  if (is_folder(libraries / "stubs")) {
    parts.stubs.push_back(libraries / "stubs");
  }
  parts.nvvm = first_folder({own});
  parts.libdevice = first_folder({own / "libdevice", root / "lib/cuda/nvvm/libdevice"});
  return toolkit;
}

} // namespace cudaenv
