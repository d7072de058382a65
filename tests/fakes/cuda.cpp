// A fake libcuda. Its GPU is the CPU, and the only kernel that it knows is the probe's.
#include "gpus.hpp"

namespace {

constexpr int k_no_device = 100;
constexpr int k_invalid_device = 101;
constexpr int k_no_jit_compiler = 221;
constexpr int k_unsupported_ptx = 222;

/// CUDA_VISIBLE_DEVICES may be empty. Only its first number counts.
int first_visible() {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  return visible == nullptr ? 0 : *visible == '\0' ? -1 : atoi(visible);
}

bool names_first_gpu_twice() {
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  int first = 0;
  int second = 0;
  return visible != nullptr && sscanf(visible, "%d,%d", &first, &second) == 2 && first == second;
}

/// The setting "jit=PATH" names a file without which no PTX is compiled.
bool lacks_jit_compiler() {
  char path[PATH_MAX] = "";
  const char* named = setting("jit=");
  return named != nullptr && sscanf(named, "%4095[^\n]", path) == 1 && access(path, F_OK) != 0;
}

} // namespace

extern "C" {

int cuInit(unsigned) {
  const int status = fault(__func__);
  if (status == 0 && names_first_gpu_twice()) {
    return k_invalid_device;
  }
  return status != 0                                                        ? status
         : first_visible() < 0 || first_visible() >= count_settings("gpu=") ? k_no_device
                                                                            : 0;
}

int cuDriverGetVersion(int* version) {
  *version = cuda_number("cuda=");
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = getenv("CUDA_VISIBLE_DEVICES") != nullptr ? 1 : count_settings("gpu=");
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = first_visible() + ordinal;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  snprintf(name, size, "%s", gpu_at(device).name);
  return 0;
}

int cuDeviceGetUuid(unsigned char* uuid, int device) {
  memset(uuid, 0, 16);
  uuid[15] = static_cast<unsigned char>(device);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == 75 ? gpu_at(device).major : attribute == 76 ? gpu_at(device).minor : compute_mode();
  return 0;
}

int cuDevicePrimaryCtxRetain(void**, int) {
  return fault(__func__);
}

int cuModuleLoadData(void**, const char* image) {
  int made_by = 0;
  const bool is_ptx = sscanf(image, "PTX of %d", &made_by) == 1;
  if (is_ptx && lacks_jit_compiler()) {
    return k_no_jit_compiler;
  }
  const bool too_new = is_ptx && made_by > cuda_number("cuda=");
  return too_new ? k_unsupported_ptx : fault(__func__);
}

int cuModuleGetFunction(void**, void*, const char*) {
  return 0;
}

int cuLaunchKernel(void*, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned,
                   void*, float*** parameters, void**) {
  const float* in = *parameters[0];
  float* out = *parameters[1];
  for (unsigned i = 0; i < blocks * threads; ++i) {
    out[i] = in[i] * in[i] + static_cast<float>(i);
  }
  return finish(__func__, out);
}
}
