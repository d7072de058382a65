#include "catalog/file_names.hpp"

#include "catalog/kinds.hpp"
#include "util/text.hpp"

namespace cudaenv {
namespace {

/// Whether the name starts with one of the words.
bool starts_with_word(std::string_view name, std::string_view words) {
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    if (name.starts_with(words.substr(start, end - start))) {
      return true;
    }
    start = end + 1;
  }
  return false;
}

} // namespace

bool is_toolkit_library(std::string_view name) {
  return name.starts_with("lib") &&
         starts_with_word(
             name.substr(3),
             "accinj checkpoint.so cublas cudadevrt cudart cufft cufile cufilt cuinj culibos cupti curand "
             "cusolver cusparse. cusparse_ npp nvJitLink nvToolsExt nvblas nvfatbin nvgraph nvjpeg. nvjpeg_ "
             "nvperf_ nvptxcompiler nvrtc nvtx3 nvvm pcsamplingutil");
}

bool is_toolkit_header(std::string_view name) {
  if (kind_owning_header(std::string{name}) != nullptr) { // cusparseLt.h starts like cuSPARSE's headers
    return false;
  }
  return name == "crt" || name == "cub" || name == "nv" ||
         starts_with_word(
             name, "builtin_types.h cccl channel_descriptor.h common_functions.h cooperative_groups "
                   "cuComplex.h cublas cuda cufft cufile cupti curand cusolver cusparse device_ "
                   "driver_functions.h driver_types.h fatBinary fatbinary generated_cuda generated_nvtx "
                   "host_config.h host_defines.h library_types.h math_constants.h math_functions mma.h npp "
                   "nvJitLink.h nvPTXCompiler.h nvToolsExt nvblas.h nvfunctional nvgraph.h nvjpeg.h nvml.h "
                   "nvperf_ nvrtc.h nvtx3 nvvm.h sm_ surface_ texture_ thrust vector_functions "
                   "vector_types.h");
}

bool is_toolkit_program(std::string_view name) {
  return name == "crt" || name == "ncu" || name == "nsys" ||
         starts_with_word(name,
                          "__nvcc_ bin2c compute-sanitizer cu++filt cuda-gdb cuda-memcheck cudafe cuobjdump "
                          "fatbinary ncu-ui nsys-ui nvcc nvdisasm nvlink nvprof nvprune nvvp ptxas tileiras");
}

bool is_toolkit_pkgconfig(std::string_view name) {
  return name.starts_with("cuda-") || is_toolkit_library("lib" + replace_all(name, "-", "."));
}

bool is_driver_library(std::string_view name) {
  const std::string_view stem = library_stem(name);
  return stem == "libcuda" || stem.starts_with("libnvidia-");
}

std::string_view library_stem(std::string_view name) {
  const std::size_t at = name.find(".so");
  const bool shared = at != std::string_view::npos && (at + 3 == name.size() || name[at + 3] == '.');
  return shared ? name.substr(0, at) : std::string_view{};
}

Version version_in_name(std::string_view name) {
  return Version::parse(text_after(name, ".so.").value_or("")).value_or(Version{});
}

} // namespace cudaenv
