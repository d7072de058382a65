// A fake NVML. A setting "process=PID,MIB[,GPU]" is a process that holds memory, and "mig=COUNT" puts
// every GPU in MIG mode with that many instances.
#include "gpus.hpp"

namespace {

constexpr unsigned long long k_mib = 1 << 20;
constexpr int k_not_found = 6;
constexpr int k_insufficient_size = 7;

struct Process {
  unsigned pid;
  unsigned long long memory;
  unsigned instances[2];
};

/// Fills at most `room` records, and returns how many there are.
unsigned list_processes(long device, Process* records, unsigned room, unsigned long long* total) {
  unsigned count = 0;
  for (int i = 0; i < count_settings("process="); ++i) {
    Process process{};
    long gpu = 0;
    sscanf(setting("process=", i), "%u,%llu,%ld", &process.pid, &process.memory, &gpu);
    process.memory *= k_mib;
    if (gpu == device) {
      *total += process.memory;
      if (count++ < room) {
        records[count - 1] = process;
      }
    }
  }
  return count;
}

} // namespace

extern "C" {

int nvmlInit_v2() {
  return fault(__func__);
}

int nvmlSystemGetDriverVersion(char* text, unsigned size) {
  const char* version = setting("driver=");
  snprintf(text, size, "%.*s", static_cast<int>(strcspn(version, "\n")), version);
  return 0;
}

int nvmlSystemGetCudaDriverVersion(int* version) {
  *version = cuda_number("cuda=");
  return 0;
}

int nvmlDeviceGetCount_v2(int* count) {
  *count = count_settings("gpu=");
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, long* device) {
  *device = index;
  return 0;
}

int nvmlDeviceGetName(int device, char* name, unsigned size) {
  snprintf(name, size, "%s", gpu_at(device).name);
  return 0;
}

int nvmlDeviceGetUUID(int device, char* uuid, unsigned size) {
  snprintf(uuid, size, "GPU-00000000-0000-0000-0000-%012x", device);
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(int device, int* major, int* minor) {
  *major = gpu_at(device).major;
  *minor = gpu_at(device).minor;
  return 0;
}

int nvmlDeviceGetMemoryInfo(int device, unsigned long long* total_free_used) {
  unsigned long long used = 0;
  list_processes(device, nullptr, 0, &used);
  total_free_used[0] = gpu_at(device).mebibytes * k_mib;
  total_free_used[1] = total_free_used[0] - used;
  total_free_used[2] = used;
  return 0;
}

int nvmlDeviceGetPersistenceMode(int, int* enabled) {
  *enabled = setting("persistent=0") == nullptr ? 1 : 0;
  return 0;
}

int nvmlDeviceGetComputeMode(int, int* mode) {
  *mode = compute_mode();
  return 0;
}

int nvmlDeviceGetMigMode(int, int* mode, int* pending) {
  *mode = *pending = count_settings("mig=");
  return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(int, int* count) {
  *count = 7;
  return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(int, int index, long* instance) {
  *instance = index;
  return index < atoi(setting("mig=")) ? 0 : k_not_found;
}

int nvmlDeviceGetComputeRunningProcesses_v2(int device, unsigned* count, Process* records) {
  const unsigned room = *count;
  unsigned long long used = 0;
  *count = list_processes(device, records, room, &used);
  return *count > room ? k_insufficient_size : 0;
}
}
