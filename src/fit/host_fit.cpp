#include "fit/host_fit.hpp"

#include "layout/components.hpp"
#include "layout/wheels.hpp"

namespace cudaenv {
namespace {

/// The copy in a wheel for this CUDA that answers to the same soname as the selected one.
std::optional<Component> wheel_copy_of(const Component& selected, const Path& site, const Version& cuda) {
  const auto is_for_it = [&](const WheelRecord& record) { return record.cuda.major() == cuda.major(); };
  if (std::ranges::none_of(wheel_records(site, selected.kind), is_for_it)) {
    return std::nullopt;
  }
  for (const Path& root : wheel_roots(site, selected.kind)) {
    if (is_shared_wheel_tree(root) && root.filename() != "cu" + cuda.first(1).text()) {
      continue;
    }
    for (Component& copy : recognise_components(root, selected.kind)) {
      if (soname_of(copy) == soname_of(selected)) {
        copy.name = "wheel";
        copy.cuda = cuda.first(1);
        return std::move(copy);
      }
    }
  }
  return std::nullopt;
}

/// LD_LIBRARY_PATH outranks a wheel's RUNPATH, so our libraries must not get ahead of a framework's own.
Wheels inspect_wheels(const PythonEnvironment& python, const Selection& selection) {
  const Path& site = python.site_packages;
  const Version& cuda = selection.toolkit.version;
  Wheels found{.libraries = wheel_library_folders(site, cuda.major())};
  const Path compiler = wheel_compiler_root(site, cuda.major());
  found.serve_xla =
      !found.libraries.empty() && is_file(compiler / "bin/ptxas") && is_folder(compiler / "nvvm/libdevice");
  if (selection.libs != Libs::automatic) {
    return {.serve_xla = found.serve_xla};
  }
  for (const auto& [kind, selected] : selection.components) {
    if (auto copy = wheel_copy_of(selected, site, cuda)) {
      const Path folder = copy->library.parent_path();
      if (std::ranges::none_of(found.libraries,
                               [&](const Path& listed) { return real_path(listed) == folder; })) {
        found.libraries.push_back(folder); // it lies outside nvidia/
      }
      found.components[kind] = std::move(*copy);
    }
  }
  // A .venv may have come with a cloned repository. Only activating it says that its code may run.
  const bool can_be_listed = python.activated && site.native().find_first_of(":;") == std::string::npos;
  if (!found.libraries.empty() && !can_be_listed) {
    return {.untrusted = true, .serve_xla = found.serve_xla};
  }
  return found;
}

} // namespace

HostFit fit_to_host(const Host& host, const Selection& selection) {
  HostFit fit{.compiler = substitute_gcc(host, selection.toolkit), .python = find_python_environment(host)};
  if (fit.python && !fit.python->site_packages.empty()) {
    fit.wheels = inspect_wheels(*fit.python, selection);
  }
  return fit;
}

} // namespace cudaenv
