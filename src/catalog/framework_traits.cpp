#include "catalog/frameworks.hpp"

namespace cudaenv {
namespace {

std::vector<FrameworkTraits> make_traits() {
  const Version always;
  std::vector<FrameworkTraits> rows;
  rows.push_back({
      .framework = Framework::tensorflow,
      .package = "tensorflow",
      .alias = "tensorflow-gpu",
      .title = "TensorFlow",
      .folder = "tensorflow/",
      .gpu_requirement = "tensorflow",
      .opens = {{"cudart"},
                {"cublas"},
                {"cufft"},
                {"curand"},
                {"cusolver", {1, 2}},
                {"cusparse", {1, 14}},
                {"cublasLt", {2, 4}}},
      .profiles_with_cupti = true,
      .has_xla_since = Version{1, 12},
      .needs_xla_since = Version{2, 11}, // its optimisers compile with it
  });
  rows.push_back({
      .framework = Framework::torch,
      .package = "torch",
      .alias = "pytorch",
      .title = "PyTorch",
      .folder = "torch/",
      .gpu_requirement = "torch",
      .build_index = "https://download.pytorch.org/whl/",
      .names_builds_since = {1, 2},
      .links_libraries = true,
      .always_brings_libraries = true,
      .builds_within_major = true,
  });
  rows.push_back({
      .framework = Framework::jax,
      .package = "jax",
      .alias = "jaxlib",
      .title = "JAX",
      .folder = "jaxlib/",
      .gpu_requirement = "jax[{}]",
      .opens = {{"cudart"}, {"cublas"}, {"cufft"}, {"cusolver"}, {"cusparse"}},
      .profiles_with_cupti = true,
      .prefers_wheels_since = Version{0, 4, 19},
      .has_xla_since = always,
      .needs_xla_since = always,
      .own_xla_root = "jaxlib/cuda",
      .xla_root_variable = "CUDA_ROOT",
      .sets_xla_root_since = Version{0, 5}, // 0.4.38 still runs the ptxas of XLA_FLAGS too
  });
  rows.push_back({
      .framework = Framework::onnxruntime,
      .package = "onnxruntime",
      .alias = "onnxruntime-gpu",
      .title = "ONNX Runtime",
      .folder = "onnxruntime/",
      .gpu_requirement = "onnxruntime-gpu",
      .opens = {{"cudart"}, {"cublas"}, {"curand"}},
      .links_libraries = true,
      .prefers_wheels_since = Version{1, 21}, // through preload_dlls(), without which it finds no wheel
  });
  rows.push_back({
      .framework = Framework::cupy,
      .package = "cupy",
      .alias = "cupy",
      .title = "CuPy",
      .folder = "cupy",
      .gpu_requirement = "cupy-{}",
      .opens = {{"cudart"}, {"cublas"}, {"curand"}},
      .links_libraries = true,
      .prefers_wheels_since = always, // in every release that reads them
  });
  return rows;
}

} // namespace

const std::vector<FrameworkTraits>& all_frameworks() {
  static const std::vector<FrameworkTraits> k_rows = make_traits();
  return k_rows;
}

const FrameworkTraits& traits_of(Framework framework) {
  return *std::ranges::find(all_frameworks(), framework, &FrameworkTraits::framework);
}

} // namespace cudaenv
