// A toolkit made of NVIDIA's wheels. Its root is site-packages/nvidia up to CUDA 12, and then nvidia/cu13.
#include "layout/layouts.hpp"
#include "layout/wheels.hpp"

namespace cudaenv {

std::optional<Toolkit> pip_layout(const Path& root) {
  const bool single = is_shared_wheel_tree(root);
  if (!single && (root.filename() != "nvidia" || !is_folder(root / "cuda_runtime"))) {
    return std::nullopt;
  }
  Toolkit toolkit{.root = root, .layout = Layout::pip};
  Parts& parts = toolkit.parts;
  const Paths wheels = single ? Paths{root} : glob_paths(root, "*");
  for (const Path& wheel : wheels) {
    if (single || !is_shared_wheel_tree(wheel)) {
      add_folder_if_present(parts.programs, wheel / "bin", true);
      add_folder_if_present(parts.headers, wheel / "include", true);
      add_folder_if_present(parts.libraries, wheel / "lib", true);
    }
  }
  parts.nvvm = first_folder({root / "nvvm", root / "cuda_nvcc/nvvm"});
  parts.libdevice = first_folder({root / "nvvm/libdevice", root / "cuda_nvcc/nvvm/libdevice"});

  // Wheels hold only soname-named files, so the build number is in the name of the runtime's record.
  const Path site_packages = site_of_wheel(root);
  for (const std::string& record :
       list_names(site_packages, single ? "nvidia_cuda_runtime-" : "nvidia_cuda_runtime_cu")) {
    toolkit.build = Version::parse_prefix(record.substr(record.find('-') + 1)).value_or(toolkit.build);
  }
  return toolkit;
}

} // namespace cudaenv
