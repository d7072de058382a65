// The few parts of NVIDIA's C interfaces that the probe calls, declared here so that it builds without CUDA.
// The files in operations/ declare their own in the same way.
// Names are NVIDIA's own, one a line: tests/real/declarations.bats checks each against the real headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cudaenv::nvidia {

template <typename Signature>
struct Function {
  const char* name;
};

#define FUNCTION(name, ...)                                                                                  \
  constexpr Function<__VA_ARGS__> name {                                                                     \
#name                                                                                                    \
  }

using Handle = void*;
using Size = std::size_t;

// The driver.
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
constexpr int CU_COMPUTEMODE_DEFAULT = 0;
using CUuuid = std::array<unsigned char, 16>;
FUNCTION(cuGetErrorName, int(int, const char**));
FUNCTION(cuInit, int(unsigned));

FUNCTION(cuDeviceGetCount, int(int*));
FUNCTION(cuDeviceGet, int(int*, int));
FUNCTION(cuDeviceGetName, int(char*, int, int));
FUNCTION(cuDeviceGetUuid, int(CUuuid*, int));
FUNCTION(cuDeviceGetAttribute, int(int*, int, int));
FUNCTION(cuDevicePrimaryCtxRetain, int(Handle*, int));
FUNCTION(cuModuleLoadData, int(Handle*, const void*));
FUNCTION(cuModuleGetFunction, int(Handle*, Handle, const char*));
FUNCTION(cuLaunchKernel, int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                             Handle, void**, void**));

// The runtime.
constexpr int cudaMemcpyHostToDevice = 1;
constexpr int cudaMemcpyDeviceToHost = 2;
FUNCTION(cudaGetErrorString, const char*(int));
FUNCTION(cudaRuntimeGetVersion, int(int*));
FUNCTION(cudaSetDevice, int(int));
FUNCTION(cudaMalloc, int(void**, Size));
FUNCTION(cudaMemcpy, int(void*, const void*, Size, int));
FUNCTION(cudaDeviceSynchronize, int());

// NVRTC.
constexpr int NVRTC_ERROR_INVALID_OPTION = 5;
FUNCTION(nvrtcGetErrorString, const char*(int));
FUNCTION(nvrtcVersion, int(int*, int*));
FUNCTION(nvrtcGetNumSupportedArchs, int(int*));
FUNCTION(nvrtcGetSupportedArchs, int(int*));
FUNCTION(nvrtcCreateProgram, int(Handle*, const char*, const char*, int, const char**, const char**));
FUNCTION(nvrtcCompileProgram, int(Handle, int, const char**));
FUNCTION(nvrtcGetProgramLogSize, int(Handle, Size*));
FUNCTION(nvrtcGetProgramLog, int(Handle, char*));
FUNCTION(nvrtcGetPTXSize, int(Handle, Size*));
FUNCTION(nvrtcGetPTX, int(Handle, char*));
FUNCTION(nvrtcGetCUBINSize, int(Handle, Size*));
FUNCTION(nvrtcGetCUBIN, int(Handle, char*));

// cuDNN 7 to 9.
constexpr int CUDNN_DATA_FLOAT = 0;
constexpr int CUDNN_TENSOR_NCHW = 0;
constexpr int CUDNN_CROSS_CORRELATION = 1;
constexpr int CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM = 0;
constexpr int CUDNN_CONVOLUTION_BWD_DATA_ALGO_0 = 0;
constexpr int CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0 = 0;
using Convolve = int(Handle, const float*, Handle, const void*, Handle, const void*, Handle, int, void*, Size,
                     const float*, Handle, void*);
FUNCTION(cudnnGetErrorString, const char*(int));

FUNCTION(cudnnCreate, int(Handle*));
FUNCTION(cudnnCreateTensorDescriptor, int(Handle*));
FUNCTION(cudnnSetTensor4dDescriptor, int(Handle, int, int, int, int, int, int));
FUNCTION(cudnnCreateFilterDescriptor, int(Handle*));
FUNCTION(cudnnSetFilter4dDescriptor, int(Handle, int, int, int, int, int, int));
FUNCTION(cudnnCreateConvolutionDescriptor, int(Handle*));
FUNCTION(cudnnSetConvolution2dDescriptor, int(Handle, int, int, int, int, int, int, int, int));
FUNCTION(cudnnConvolutionForward, Convolve);
FUNCTION(cudnnConvolutionBackwardData, Convolve);
FUNCTION(cudnnConvolutionBackwardFilter, Convolve);

// cuBLAS.
constexpr int CUBLAS_OP_N = 0;
FUNCTION(cublasGetStatusName, const char*(int));
FUNCTION(cublasCreate_v2, int(Handle*));
FUNCTION(cublasSgemm_v2, int(Handle, int, int, int, int, int, const float*, const void*, int, const void*,
                             int, const float*, void*, int));

// NVML.
constexpr int NVML_ERROR_INSUFFICIENT_SIZE = 7;
constexpr int NVML_COMPUTEMODE_DEFAULT = 0;
struct nvmlMemory_t {
  std::uint64_t total, free, used;
};
struct nvmlMemory_v2_t {
  unsigned version;
  std::uint64_t total, reserved, free, used;
};
constexpr int nvmlMemory_v2 = sizeof(nvmlMemory_v2_t) | 2U << 24U;
struct nvmlProcessInfo_v1_t {
  unsigned pid;
  std::uint64_t usedGpuMemory;
};
struct nvmlProcessInfo_v2_t {
  unsigned pid;
  std::uint64_t usedGpuMemory;
  unsigned gpuInstanceId, computeInstanceId;
};
FUNCTION(nvmlInit_v2, int());
FUNCTION(nvmlSystemGetDriverVersion, int(char*, unsigned));
FUNCTION(nvmlSystemGetCudaDriverVersion, int(int*));
FUNCTION(nvmlDeviceGetCount_v2, int(unsigned*));
FUNCTION(nvmlDeviceGetHandleByIndex_v2, int(unsigned, Handle*));
FUNCTION(nvmlDeviceGetName, int(Handle, char*, unsigned));
FUNCTION(nvmlDeviceGetUUID, int(Handle, char*, unsigned));
FUNCTION(nvmlDeviceGetCudaComputeCapability, int(Handle, int*, int*));
FUNCTION(nvmlDeviceGetMemoryInfo, int(Handle, nvmlMemory_t*));
FUNCTION(nvmlDeviceGetMemoryInfo_v2, int(Handle, nvmlMemory_v2_t*));
FUNCTION(nvmlDeviceGetPersistenceMode, int(Handle, int*));
FUNCTION(nvmlDeviceGetMigMode, int(Handle, unsigned*, unsigned*));
FUNCTION(nvmlDeviceGetMaxMigDeviceCount, int(Handle, unsigned*));
FUNCTION(nvmlDeviceGetMigDeviceHandleByIndex, int(Handle, unsigned, Handle*));
FUNCTION(nvmlDeviceGetComputeMode, int(Handle, int*));
FUNCTION(nvmlDeviceGetComputeRunningProcesses, int(Handle, unsigned*, nvmlProcessInfo_v1_t*));
FUNCTION(nvmlDeviceGetComputeRunningProcesses_v2, int(Handle, unsigned*, nvmlProcessInfo_v2_t*));

} // namespace cudaenv::nvidia
