// NVIDIA's HPC SDK: SDK/cuda/X.Y is a standard tree whose math libraries are in SDK/math_libs/X.Y.
#include "layout/layouts.hpp"

namespace cudaenv {

std::optional<Toolkit> hpc_sdk_layout(const Path& root) {
  const Path math = root.parent_path().parent_path() / "math_libs" / root.filename();
  if (root.parent_path().filename() != "cuda" || !is_folder(math)) {
    return std::nullopt;
  }
  Toolkit toolkit = standard_layout(root);
  toolkit.layout = Layout::hpc_sdk;
  Parts& parts = toolkit.parts;
  const Parts math_parts = standard_layout(math).parts;
  parts.headers.insert(parts.headers.end(), math_parts.headers.begin(), math_parts.headers.end());
  parts.libraries.insert(parts.libraries.end(), math_parts.libraries.begin(), math_parts.libraries.end());
  parts.stubs.insert(parts.stubs.end(), math_parts.stubs.begin(), math_parts.stubs.end());
  parts.standard = false;
  return toolkit;
}

} // namespace cudaenv
