#include "verify/plan.hpp"

#include "catalog/cudnns.hpp"
#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "layout/components.hpp"
#include "registry/damage.hpp"

#include <fmt/format.h>

#include <set>

namespace cudaenv {
namespace {

constexpr int k_first_convolving_cudnn = 7;

/// The soname of "cublas" and its like; empty if the toolkit lacks the library.
std::string soname_in(const Toolkit& toolkit, const OwnFiles& files, std::string_view library) {
  // Beyond the table, the soname is the first versioned name in sorted order.
  const auto known = toolkit_soname(toolkit.version, library);
  const std::string start = known.value_or(fmt::format("lib{}.so.", library));
  const auto found = files.lower_bound(start);
  return found != files.end() && found->first.starts_with(start) ? known.value_or(found->first) : "";
}

void plan_cudnn(ProbePlan& plan, const Component& cudnn, const OwnFiles& files) {
  const int major = cudnn.version.major();
  const Strings parts = cudnn_parts(major);
  plan.components[cudnn.kind] = {soname_of(cudnn), parts, major >= k_first_convolving_cudnn};
  for (const auto& [name, path] : files) {
    if (name.starts_with("libcudnn_") && name.ends_with(fmt::format(".so.{}", major)) &&
        !contains(parts, name)) {
      plan.optional.push_back(name);
    }
  }
}

/// Some builds have cuBLAS built in, so the files decide. The small ones are searched first.
bool names_cublas_lt(const Component& cudnn) {
  std::set<std::pair<std::uintmax_t, Path>> by_size;
  for (const auto& [name, path] : component_libraries(cudnn)) {
    if (std::error_code absent; !library_stem(name).empty()) {
      by_size.emplace(std::filesystem::file_size(path, absent), path);
    }
  }
  return std::ranges::any_of(
      by_size, [](const auto& file) { return !bytes_after(file.second, "libcublasLt.so").empty(); });
}

} // namespace

OwnFiles own_files(const Selection& selection) {
  OwnFiles files;
  const auto add = [&](const std::string& name, const Path& path) {
    if (!library_stem(name).empty() && !files.contains(name)) {
      files.emplace(name, real_path(path).value_or(path));
    }
  };
  for (const Path& folder : library_folders(selection.toolkit)) {
    for (const std::string& name : list_names(folder, "lib")) {
      if (is_toolkit_library(name)) {
        add(name, folder / name);
      }
    }
  }
  for (const auto& [kind, component] : selection.components) {
    for (const auto& [name, path] : component_libraries(component)) {
      add(name, path);
    }
  }
  return files;
}

Strings absent_blas(const Selection& selection, const OwnFiles& files) {
  const Component* cudnn = selection.components.get(cudnn_kind());
  if (cudnn == nullptr) {
    return {};
  }
  Strings absent = cudnn_blas_sonames(cudnn->version, selection.toolkit.version);
  std::erase_if(
      absent, [&](const std::string& name) { return files.contains(name) && !is_cut_short(files.at(name)); });
  return absent.empty() || names_cublas_lt(*cudnn) ? absent : Strings{};
}

ProbePlan plan_probe(const Selection& selection, const OwnFiles& files, Depth depth) {
  const Toolkit& toolkit = selection.toolkit;
  ProbePlan plan{.runtime = toolkit_soname(toolkit.version, "cudart")
                                .value_or(fmt::format("libcudart.so.{}", toolkit.version.major())),
                 .nvrtc = soname_in(toolkit, files, "nvrtc"),
                 .targets = gpu_targets(toolkit.version)};
  // NVRTC opens these itself, but does not say why that failed.
  if (const auto builtins = files.lower_bound(k_nvrtc_builtins);
      !plan.nvrtc.empty() && builtins != files.end() && builtins->first.starts_with(k_nvrtc_builtins)) {
    plan.optional.push_back(builtins->first);
  }
  for (const auto& [kind, component] : selection.components) {
    if (kind == cudnn_kind()) {
      plan_cudnn(plan, component, files);
    } else {
      plan.components[kind] = {.library = soname_of(component), .run = depth.full};
    }
  }
  if (depth.full || depth.bench) {
    plan.cublas = soname_in(toolkit, files, "cublas");
    plan.multiply = depth.full;
    plan.bench = depth.bench;
  }
  if (depth.full) {
    for (const char* library :
         {"cublasLt", "cufft", "curand", "nvJitLink", "cusparse", "cusolver", "cupti"}) {
      plan.others.push_back(soname_in(toolkit, files, library));
    }
    std::erase(plan.others, "");
  }
  return plan;
}

Paths loader_folders(const Environment& environment) {
  Paths folders;
  for (const std::string& entry : environment.list("LD_LIBRARY_PATH")) {
    folders.push_back(Path{"/"} / entry); // the probe runs in the root folder
  }
  return folders;
}

Paths system_driver_folders(const Host& host) {
  Paths folders = glob_paths(host.sysroot, "usr/lib/*-linux-gnu");
  for (const char* place : {"/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/usr/lib64", "/usr/lib"}) {
    folders.push_back(host.system(place));
  }
  return folders;
}

std::string driver_library(const Host& host, const Environment& environment, std::string_view soname) {
  if (host.sysroot == "/") {
    return std::string{soname};
  }
  for (const Paths& folders : {loader_folders(environment), system_driver_folders(host)}) {
    for (const Path& folder : folders) {
      if (is_file(folder / soname)) {
        return folder / soname;
      }
    }
  }
  return "";
}

} // namespace cudaenv
