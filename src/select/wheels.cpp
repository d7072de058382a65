#include "select/wheels.hpp"

#include "catalog/kinds.hpp"
#include "layout/recognise.hpp"
#include "layout/wheels.hpp"
#include "python/repair.hpp"
#include "registry/trust.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {

std::optional<PythonEnvironment> python_in_force(const Host& host, const Store& store, const Path& project) {
  auto usual = find_python_environment(host, project);
  if (!usual || !trusts_any(store) || (usual->activated && usual->has_nvidia_wheels())) {
    return usual;
  }
  for (PythonEnvironment& python : project_environments(host, project)) {
    if (is_trusted(store, python.prefix)) {
      python.trusted = true;
      return std::move(python);
    }
  }
  return usual;
}

std::optional<Version> cuda_of_wheels(const PythonEnvironment& python) {
  const auto runtimes =
      python.site_packages.empty() ? std::vector<Version>{} : runtime_wheel_versions(python.site_packages);
  if (runtimes.size() > 1) {
    const Version torch = torch_cuda_version(python.site_packages).value_or(Version{});
    const auto is_torchs = [&](const Version& runtime) { return runtime.major() == torch.major(); };
    if (const auto own = std::ranges::find_if(runtimes, is_torchs); own != runtimes.end()) {
      return *own;
    }
  }
  return runtimes.empty() ? std::nullopt : std::optional{runtimes.back()};
}

Selection select_wheels(const Host& host, const Store& store, Request request) {
  const auto unmet = [&](const std::string& cause) {
    return Error{
        fmt::format("{} asks for the CUDA of the project's wheels, but {}", describe(request.origin), cause),
        Hint{"run 'cudaenv sync'"}, ErrorKind::not_installed};
  };
  const auto python = python_in_force(host, store, request.project);
  if (!python) {
    throw unmet("there is no Python environment");
  }
  const auto version = cuda_of_wheels(*python);
  if (!version) {
    throw unmet(python->prefix.string() + " has no wheel of the CUDA runtime");
  }
  if (!python->may_run()) {
    throw unmet(python->prefix.string() + " is neither trusted nor activated");
  }
  auto toolkit = recognise_toolkit(wheel_toolkit_root(python->site_packages, version->major()), host.sysroot);
  if (!toolkit || !toolkit->parts.has_runtime) {
    throw Error{
        fmt::format("the wheel of the CUDA runtime in {} has lost its libcudart", python->prefix.string()),
        Hint{advice_on_wheel(python->site_packages, "cudart")}, ErrorKind::damaged};
  }
  toolkit->name = k_wheels;
  toolkit->version = toolkit->build = *version;
  // `none` keeps registered copies out. The wheel's own is what will run, so it is named and probed.
  if (const Spec* cudnn = request.components.get(cudnn_kind());
      cudnn != nullptr && cudnn->kind == Spec::Kind::none) {
    request.components.erase(cudnn_kind());
  }
  return {.toolkit = std::move(*toolkit), .request = std::move(request), .is_wheels = true};
}

} // namespace cudaenv
