#include "activate/activation.hpp"

#include "activate/switch.hpp"
#include "layout/owner.hpp"
#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// LD_LIBRARY_PATH outranks a wheel's RUNPATH, so our libraries must not get ahead of a framework's own.
Wheels inspect_wheels(const PythonEnvironment& python, const Selection& selection) {
  const int major = selection.toolkit.version.major();
  const Path nvidia = python.site_packages / "nvidia";
  const Paths folders = wheel_library_folders(python, major);
  if (folders.empty()) {
    return {};
  }
  Wheels wheels;
  const Path compiler = nvidia / (major >= 13 ? fmt::format("cu{}", major) : "cuda_nvcc");
  wheels.serve_xla = is_file(compiler / "bin/ptxas") && is_folder(compiler / "nvvm/libdevice");
  if (selection.libs != Libs::automatic) {
    return wheels;
  }
  // A .venv may have come with a cloned repository. Only activating it says that its code may run.
  wheels.untrusted = !python.activated || nvidia.native().find_first_of(":;") != std::string::npos;
  if (!wheels.untrusted) {
    wheels.libraries = folders;
    for (const Cudnn& cudnn : contains(folders, nvidia / "cudnn/lib") ? recognise_cudnns(nvidia / "cudnn")
                                                                      : std::vector<Cudnn>{}) {
      if (selection.cudnn && selection.cudnn->version.major() == cudnn.version.major()) {
        wheels.cudnn = cudnn;
      }
    }
  }
  return wheels;
}

} // namespace

Activation activate(const Host& host, const Store& store, Selection selection) {
  const auto python = find_python_environment(host);
  const Wheels wheels = python ? inspect_wheels(*python, selection) : Wheels{};
  Activation activation{.selection = std::move(selection),
                        .python = python,
                        .wheels_matter = wheels.untrusted || !wheels.libraries.empty()};
  Selection laid_out = activation.selection;
  if (wheels.untrusted) {
    activation.notes.push_back(fmt::format("{} has its own NVIDIA wheels, so no library folders are added "
                                           "(activate it, or choose --libs toolkit, to have them)",
                                           python->prefix.string()));
  } else if (!wheels.libraries.empty()) {
    activation.notes.push_back(
        fmt::format("the NVIDIA wheels of {} come first{}", python->prefix.string(),
                    wheels.cudnn ? ", with their cuDNN " + wheels.cudnn->version.text() : ""));
  }
  if (wheels.cudnn) {
    // Behind the wheel's, ours would still supply any sub-library that the wheel lacks.
    laid_out.cudnn.reset();
    activation.selection.cudnn = wheels.cudnn;
    activation.selection.cudnn->name = "wheel";
    activation.selection.cudnn->cuda = laid_out.toolkit.version.first(1);
  }
  activation.tree = prepare_tree(host, store, laid_out);
  activation.changes = plan_changes(laid_out, activation.tree, wheels);
  Switched switched = switch_environment(host.environment, activation.changes, owning_root);
  activation.environment = std::move(switched.environment);
  activation.notes.insert(activation.notes.end(), switched.notes.begin(), switched.notes.end());
  return activation;
}

Environment deactivate(const Environment& environment) {
  return switch_environment(environment, {}, owning_root).environment;
}

} // namespace cudaenv
