// The real headers of what src/probe/nvidia.hpp declares.
#pragma once

#define __CUDA_RUNTIME_H__ // it would overload the C functions with templates
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <cuda_runtime_api.h>

#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <nvml.h>
#include <nvrtc.h>

#define SAME_FIELD(type, field)                                                                              \
  static_assert(offsetof(cudaenv::nvidia::type, field) == offsetof(::type, field))
SAME_FIELD(nvmlMemory_t, total);
SAME_FIELD(nvmlMemory_t, used);
SAME_FIELD(nvmlMemory_v2_t, total);
SAME_FIELD(nvmlMemory_v2_t, used);
SAME_FIELD(nvmlProcessInfo_v1_t, usedGpuMemory);
SAME_FIELD(nvmlProcessInfo_v2_t, usedGpuMemory);
