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
  rows.push_back({
      .key = "nccl",
      .title = "NCCL",
      // libnccl-net.so and its like are other makers' plug-ins.
      .files = {.main_libraries = {"libnccl"},
                .libraries = {"libnccl.*", "libnccl_*"},
                .headers = {"nccl.h", "nccl_*"}},
      .identity = {.headers = {"nccl.h"},
                   .macros = {"NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"},
                   .banner = "NCCL version ",
                   .function = {"ncclGetVersion", Form::writes_packed}},
      // Never NCCL_VERSION, which PyTorch takes for a file's suffix.
      .variables = {.roots = {"NCCL_HOME", "NCCL_ROOT", "NCCL_DIR"},
                    .others = {"NCCL_ROOT_DIR", "NCCL_INCLUDE_DIR", "NCCL_LIB_DIR", "LOCAL_NCCL_PATH"}},
      // NVIDIA's manifests for it give one file two checksums.
      .packaging = {.conda_package = "nccl",
                    .conda_compiles_it = true,
                    .wheels = {"nvidia_nccl_cu*"},
                    .wheel_folders = {"nvidia/nccl"},
                    .download_page = "https://developer.nvidia.com/nccl/nccl-download",
                    .licence = "https://github.com/NVIDIA/nccl/blob/master/LICENSE.txt"},
  });
  rows.push_back({
      .key = "tensorrt",
      .title = "TensorRT",
      .files = {.main_libraries = {"libnvinfer", "libnvinfer_lean", "libnvinfer_dispatch"},
                .libraries = {"libnvinfer*", "libnvonnxparser*", "libnvparsers*", "libnvcaffe_parser*"},
                .headers = {"NvInfer*", "NvOnnx*", "NvCaffeParser.h", "NvUffParser.h", "NvUtils.h"}},
      .identity = {.headers = {"NvInferVersion.h"},
                   .macros = {"NV_TENSORRT_MAJOR", "NV_TENSORRT_MINOR", "NV_TENSORRT_PATCH"},
                   .function = {"getInferLibVersion", Form::returns_packed}},
      .variables = {.roots = {"TENSORRT_HOME", "TENSORRT_ROOT", "TensorRT_ROOT", "TENSORRT_DIR"}},
      .packaging = {.wheels = {"tensorrt_lean_cu*_libs", "tensorrt_cu*_libs", "tensorrt_dispatch_cu*_libs",
                               "tensorrt_libs"},
                    .wheel_folders = {"tensorrt_libs", "tensorrt_lean_libs", "tensorrt_dispatch_libs"},
                    .download_page = "https://developer.nvidia.com/tensorrt/download",
                    .licence = "https://docs.nvidia.com/deeplearning/tensorrt/latest/reference/sla.html"},
  });
  rows.push_back({
      .key = "cutensor",
      .title = "cuTENSOR",
      .files = {.main_libraries = {"libcutensor"},
                // libcutensornet is cuQuantum's.
                .libraries = {"libcutensor[._]*", "libcutensorM[gp]*"},
                .headers = {"cutensor", "cutensor.h", "cutensorM[gp]*"},
                .cuda_subfolders = {"1[0-9]", "1[0-9].[0-9]", "libcutensor/[0-9]*"}},
      .identity = {.headers = {"cutensor.h"},
                   .macros = {"CUTENSOR_MAJOR", "CUTENSOR_MINOR", "CUTENSOR_PATCH"},
                   .function = {"cutensorGetVersion", Form::returns_packed},
                   .cuda_function = "cutensorGetCudartVersion"},
      .variables = {.roots = {"CUTENSOR_PATH", "CUTENSOR_ROOT"}},
      .packaging = {.manifest_name = "libcutensor",
                    .conda_package = "cutensor",
                    .wheels = {"cutensor_cu*"},
                    .wheel_folders = {"cutensor"},
                    .download_page = "https://developer.nvidia.com/cutensor-downloads",
                    .licence = "https://docs.nvidia.com/cuda/cutensor/latest/license.html"},
  });
  rows.push_back({
      .key = "cusparselt",
      .title = "cuSPARSELt",
      .files = {.main_libraries = {"libcusparseLt"},
                .libraries = {"libcusparseLt*"},
                .headers = {"cusparseLt*"},
                .cuda_subfolders = {"libcusparseLt/[0-9]*"}},
      .identity = {.headers = {"cusparseLt.h"},
                   .macros = {"CUSPARSELT_VER_MAJOR", "CUSPARSELT_VER_MINOR", "CUSPARSELT_VER_PATCH"},
                   .function = {"cusparseLtGetProperty", Form::writes_each_part}},
      .variables = {.roots = {"CUSPARSELT_ROOT_DIR"},
                    .others = {"CUSPARSELT_INCLUDE_DIR", "CUSPARSELT_LIBRARY"}},
      .packaging = {.manifest_name = "libcusparse_lt",
                    .first_for_cuda_12 = {0, 5},
                    .conda_package = "cusparselt",
                    .conda_extras = {"cusparselt-dev"},
                    .wheels = {"nvidia_cusparselt_cu*"},
                    .wheel_folders = {"nvidia/cusparselt", "cusparselt", "nvidia/cu[0-9]*"},
                    .download_page = "https://developer.nvidia.com/cusparselt-downloads",
                    .licence = "https://docs.nvidia.com/cuda/cusparselt/license.html"},
  });
  rows.push_back({
      .key = "nvshmem",
      .title = "NVSHMEM",
      .files = {.main_libraries = {"libnvshmem_host"},
                .libraries = {"libnvshmem*"},
                .plugins = {"nvshmem_bootstrap_*", "nvshmem_transport_*"},
                .headers = {"nvshmem*.h", "bootstrap_device_host", "c_api", "cpp_api", "device",
                            "device_host", "device_host_transport", "gpunetio", "host", "non_abi"},
                .cuda_subfolders = {"nvshmem/[0-9]*"}},
      // NVSHMEM_MAJOR_VERSION and nvshmem_info_get_version give the OpenSHMEM standard's version.
      .identity = {.headers = {"c_api/nvshmem_version.h", "non_abi/nvshmem_version.h", "nvshmem_version.h"},
                   .macros = {"NVSHMEM_VENDOR_MAJOR_VERSION", "NVSHMEM_VENDOR_MINOR_VERSION",
                              "NVSHMEM_VENDOR_PATCH_VERSION"},
                   .function = {"nvshmemx_vendor_get_version_info", Form::writes_parts}},
      .variables = {.roots = {"NVSHMEM_HOME", "NVSHMEM_DIR"}, .others = {"LOCAL_NVSHMEM_PATH"}},
      .packaging = {.manifest_name = "libnvshmem",
                    .conda_package = "libnvshmem3",
                    .conda_extras = {"libnvshmem-dev", "libnvshmem-static"},
                    .wheels = {"nvidia_nvshmem_cu*"},
                    .wheel_folders = {"nvidia/nvshmem"},
                    .download_page = "https://developer.nvidia.com/nvshmem-downloads",
                    .licence = "https://docs.nvidia.com/nvshmem/api/sla.html"},
  });
  rows.push_back({
      .key = "cudss",
      .title = "cuDSS",
      .files = {.main_libraries = {"libcudss"},
                .libraries = {"libcudss*"},
                .headers = {"cudss*"},
                .cuda_subfolders = {"libcudss/[0-9]*"}},
      .identity = {.headers = {"cudss.h"},
                   .macros = {"CUDSS_VERSION_MAJOR", "CUDSS_VERSION_MINOR", "CUDSS_VERSION_PATCH"},
                   .function = {"cudssGetProperty", Form::writes_each_part}},
      .variables = {.roots = {"CUDSS_ROOT_DIR"}, .others = {"CUDSS_INCLUDE_DIR", "CUDSS_LIBRARY"}},
      .packaging = {.manifest_name = "libcudss",
                    .conda_package = "libcudss",
                    .conda_extras = {"libcudss-dev"},
                    .wheels = {"nvidia_cudss_cu*"},
                    .wheel_folders = {"nvidia/cu[0-9]*"},
                    .download_page = "https://developer.nvidia.com/cudss-downloads",
                    .licence = "https://docs.nvidia.com/cuda/cudss/license.html"},
  });
  rows.push_back({
      .key = "gcc",
      .title = "gcc",
      .fits_host = true,
      .packaging = {.conda_package = "gxx_impl",
                    .download_page = "https://gcc.gnu.org",
                    .licence = "https://www.gnu.org/licenses/gcc-exception-3.1.html"},
  });
  rows.push_back({
      .key = "compat",
      .title = "compat library",
      .fits_host = true,
      .files = {.main_libraries = {"libcuda"}},
      .packaging = {.manifest_name = "cuda_compat",
                    .conda_package = "cuda-compat-impl",
                    .download_page = "https://docs.nvidia.com/deploy/cuda-compatibility",
                    .licence = "https://www.nvidia.com/en-us/drivers/nvidia-license/linux/"},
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

const ComponentKinds& library_kinds() {
  static const ComponentKinds k_kinds = [] {
    ComponentKinds kinds = all_kinds();
    std::erase_if(kinds, [](const ComponentKind* kind) { return kind->fits_host; });
    return kinds;
  }();
  return k_kinds;
}

const ComponentKind* gcc_kind() {
  return find_kind("gcc");
}

const ComponentKind* compat_kind() {
  return find_kind("compat");
}

const ComponentKind* cudnn_kind() {
  return library_kinds().front();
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
  ComponentKinds kinds = library_kinds();
  std::erase_if(kinds, [&](const ComponentKind* kind) {
    return !kind->paired_unless_named && !request.components.contains(kind);
  });
  return kinds;
}

} // namespace cudaenv
