#include "activate/advice.hpp"

#include "host/cmake_cache.hpp"

#include <fmt/format.h>

namespace cudaenv {

Strings switch_warnings(const Host& host, const Activation& activation) {
  const Version cuda = activation.selection.toolkit.version.series();
  const Path& nvcc = activation.tree.nvcc;
  Strings warnings = activation.warnings;
  for (const CmakeCache& cache : find_cmake_caches(host.cwd)) {
    // A view's nvcc is the toolkit's own file, but it finds other headers and libraries.
    if (nvcc.empty() || real_path(cache.nvcc.parent_path()) != real_path(nvcc.parent_path())) {
      warnings.push_back(fmt::format("{} still names {}; delete it, or configure with 'cmake --fresh'",
                                     cache.file.string(), cache.nvcc.string()));
    }
  }
  const auto python = nvcc.empty() ? std::nullopt : activation.fit.python;
  if (const auto torch = python ? torch_cuda_version(python->site_packages) : std::nullopt;
      torch && torch->major() != cuda.major()) {
    warnings.push_back(
        fmt::format("the PyTorch in {} was built for CUDA {}, so its extensions will not build with nvcc {}",
                    python->prefix.string(), torch->text(), cuda.text()));
  }
  if (const auto jax = python ? jax_cuda_major(python->site_packages) : std::nullopt;
      jax > cuda.major() && !activation.fit.wheels.serve_xla) {
    warnings.push_back(fmt::format(
        "the JAX in {} is for CUDA {} and has no ptxas of its own, so it will take that of CUDA {}; "
        "'cudaenv doctor' gives the cure",
        python->prefix.string(), *jax, cuda.text()));
  }
  return warnings;
}

} // namespace cudaenv
