#pragma once

namespace cudaenv {

/// The driver and the runtime give these the same numbers.
enum CudaErrorCode {
  out_of_memory = 2,
  stub_library = 34,
  insufficient_driver = 35,
  call_needs_newer_driver = 36,
  device_unavailable = 46,
  no_device = 100,
  no_binary_for_gpu = 209,
  no_jit_compiler = 221,
  unsupported_ptx_version = 222,
  jit_disabled = 223,
  system_not_ready = 802,
  driver_mismatch = 803,
  compat_not_supported = 804,
};

} // namespace cudaenv
