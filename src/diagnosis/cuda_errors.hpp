// The one table of CUDA's error codes, data/cuda-errors.tsv, which verify, doctor and explain share.
#pragma once

#include "diagnosis/cause.hpp"
#include "diagnosis/fix.hpp"

namespace cudaenv {

/// The codes that cudaenv looks into further. The driver and the runtime give them the same numbers.
namespace cuda_code {
constexpr int out_of_memory = 2;
constexpr int not_initialized = 3;
constexpr int stub_library = 34;
constexpr int insufficient_driver = 35;
constexpr int call_needs_newer_driver = 36;
constexpr int device_unavailable = 46;
constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int no_jit_compiler = 221;
constexpr int unsupported_ptx_version = 222;
constexpr int operating_system = 304;
constexpr int not_permitted = 800;
constexpr int system_not_ready = 802;
constexpr int driver_mismatch = 803;
constexpr int compat_not_supported = 804;
constexpr int unknown = 999;
} // namespace cuda_code

struct CudaError {
  int code = 0;
  std::string_view driver_name;           ///< "CUDA_ERROR_NO_DEVICE"; empty if only the runtime has this code
  std::string_view runtime_name;          ///< "cudaErrorNoDevice"
  std::string_view text;                  ///< cudaGetErrorString's: "no CUDA-capable device is detected"
  Cause cause = Cause::cuda_start_failed; ///< the usual one; what the machine shows may name another
  std::string_view meaning;               ///< a plain sentence, with no capital or full stop
  Fix fix;                                ///< the usual one; never empty
};

/// In the order of their codes.
const std::vector<CudaError>& cuda_errors();

/// Null for a code that is not in the table.
const CudaError* find_cuda_error(int code);

/// By the driver's or the runtime's name.
const CudaError* find_cuda_error(std::string_view name);

/// "error 999 (CUDA_ERROR_UNKNOWN)", or "error 12345".
std::string cuda_error_title(int code);

} // namespace cudaenv
