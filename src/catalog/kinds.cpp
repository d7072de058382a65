#include "catalog/kinds.hpp"

namespace cudaenv {
namespace {

using Form = VersionFunction::Form;

/// docs/architecture.md says how to add a row.
std::vector<ComponentKind> make_rows() {
  std::vector<ComponentKind> rows;
  rows.push_back({
      .key = "cudnn",
      .title = "cuDNN",
      .paired_unless_named = true,
      .files = {.main_libraries = {"libcudnn"}, .libraries = {"libcudnn*"}, .headers = {"cudnn*"}},
      .identity = {.headers = {"cudnn_version.h", "cudnn.h"},
                   .macros = {"CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"},
                   .function = {"cudnnGetVersion", Form::returns_packed},
                   .cuda_function = "cudnnGetCudartVersion"},
      .variables = {.roots = {"CUDNN_HOME", "CUDNN_PATH", "CUDNN_ROOT"},
                    .others = {"CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY"}},
      .packaging = {.manifest_name = "cudnn",
                    .conda_package = "cudnn",
                    .wheels = {"nvidia_cudnn_cu*"},
                    .wheel_folders = {"nvidia/cudnn"},
                    .download_page = "https://developer.nvidia.com/cudnn-downloads",
                    .licence = "https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html"},
  });
  return rows;
}

template <typename Predicate>
const ComponentKind* first_kind(Predicate wanted) {
  const auto found = std::ranges::find_if(all_kinds(), wanted);
  return found != all_kinds().end() ? *found : nullptr;
}

} // namespace

const ComponentKinds& all_kinds() {
  static const std::vector<ComponentKind> k_rows = make_rows();
  static const ComponentKinds k_kinds = [] {
    ComponentKinds kinds;
    std::ranges::transform(k_rows, std::back_inserter(kinds), [](const ComponentKind& row) { return &row; });
    return kinds;
  }();
  return k_kinds;
}

const ComponentKind* cudnn_kind() {
  return all_kinds().front();
}

const ComponentKind* find_kind(std::string_view key) {
  return first_kind([&](const ComponentKind* kind) { return kind->key == key; });
}

std::string kind_keys() {
  Strings keys;
  std::ranges::transform(all_kinds(), std::back_inserter(keys), &ComponentKind::key);
  return join(keys, ", ");
}

const ComponentKind* kind_owning_library(const std::string& name) {
  return first_kind([&](const ComponentKind* kind) { return kind->owns_library(name); });
}

const ComponentKind* kind_owning_header(const std::string& name) {
  return first_kind([&](const ComponentKind* kind) { return kind->owns_header(name); });
}

ComponentKinds managed_kinds(const Request& request) {
  ComponentKinds kinds = all_kinds();
  std::erase_if(kinds, [&](const ComponentKind* kind) {
    return !kind->paired_unless_named && !request.components.contains(kind);
  });
  return kinds;
}

} // namespace cudaenv
