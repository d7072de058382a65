#include "probe/nvml.hpp"

namespace cudaenv {
namespace {

using namespace nvidia;

constexpr unsigned k_text_size = 128;
using Text = std::array<char, k_text_size + 1>;

template <typename Record>
std::vector<GpuProcess> list_processes(const Library& nvml, Function<int(Handle, unsigned*, Record*)> list,
                                       Handle device) {
  std::vector<Record> records;
  unsigned count = 0;
  int status = NVML_ERROR_INSUFFICIENT_SIZE;
  while (status == NVML_ERROR_INSUFFICIENT_SIZE && count >= records.size()) {
    count += 64; // more may start meanwhile
    records.resize(count);
    status = nvml.status_of(list, device, &count, records.data());
  }
  records.resize(status == 0 ? count : 0);
  std::vector<GpuProcess> processes;
  for (const Record& record : records) {
    const bool known = record.usedGpuMemory != UINT64_MAX;
    processes.push_back({static_cast<int>(record.pid), known ? record.usedGpuMemory : 0});
  }
  return processes;
}

Gpu describe_gpu(const Library& nvml, Handle device) {
  Text uuid{};
  Text name{};
  nvml.status_of(nvmlDeviceGetUUID, device, uuid.data(), k_text_size);
  nvml.status_of(nvmlDeviceGetName, device, name.data(), k_text_size);
  Gpu gpu{.uuid = uuid.data(), .name = name.data()};
  if (int major = 0, minor = 0; nvml.succeeds(nvmlDeviceGetCudaComputeCapability, device, &major, &minor)) {
    gpu.capability = {major, minor};
  }
  // The first version counts what the driver reserves as used.
  if (nvmlMemory_v2_t memory{nvmlMemory_v2}; nvml.succeeds(nvmlDeviceGetMemoryInfo_v2, device, &memory)) {
    gpu.memory = memory.total;
    gpu.memory_used = memory.used;
  } else if (nvmlMemory_t older{}; nvml.succeeds(nvmlDeviceGetMemoryInfo, device, &older)) {
    gpu.memory = older.total;
    gpu.memory_used = older.used;
  }
  if (int enabled = 0; nvml.succeeds(nvmlDeviceGetPersistenceMode, device, &enabled)) {
    gpu.persistent = enabled != 0;
  }
  int mode = 0;
  gpu.exclusive = nvml.succeeds(nvmlDeviceGetComputeMode, device, &mode) && mode != NVML_COMPUTEMODE_DEFAULT;
  // Not _v3: early 535 drivers changed the size of its record.
  gpu.processes = nvml.find(nvmlDeviceGetComputeRunningProcesses_v2) != nullptr
                      ? list_processes(nvml, nvmlDeviceGetComputeRunningProcesses_v2, device)
                      : list_processes(nvml, nvmlDeviceGetComputeRunningProcesses, device);
  return gpu;
}

bool lacks_mig_instance(const Library& nvml, Handle device) {
  unsigned mode = 0;
  unsigned pending = 0;
  unsigned most = 0;
  if (!nvml.succeeds(nvmlDeviceGetMigMode, device, &mode, &pending) || mode == 0) {
    return false;
  }
  nvml.status_of(nvmlDeviceGetMaxMigDeviceCount, device, &most);
  for (unsigned index = 0; index < most; ++index) {
    if (Handle instance = nullptr;
        nvml.succeeds(nvmlDeviceGetMigDeviceHandleByIndex, device, index, &instance)) {
      return false;
    }
  }
  return true;
}

} // namespace

std::vector<unsigned> find_empty_mig_gpus(const Library& nvml) {
  nvml.call(nvmlInit_v2);
  unsigned count = 0;
  nvml.call(nvmlDeviceGetCount_v2, &count);
  std::vector<unsigned> numbers;
  for (unsigned index = 0; index < count; ++index) {
    if (Handle device = nullptr;
        nvml.succeeds(nvmlDeviceGetHandleByIndex_v2, index, &device) && lacks_mig_instance(nvml, device)) {
      numbers.push_back(index);
    }
  }
  return numbers;
}

Driver ask_nvml(const Library& nvml) {
  nvml.call(nvmlInit_v2);
  Text version{};
  nvml.call(nvmlSystemGetDriverVersion, version.data(), k_text_size);
  Driver driver{Version::parse_prefix(version.data()).value_or(Version{})};
  if (int ceiling = 0; nvml.succeeds(nvmlSystemGetCudaDriverVersion, &ceiling)) {
    driver.cuda_ceiling = Version::from_cuda_number(ceiling);
  }
  unsigned count = 0;
  nvml.status_of(nvmlDeviceGetCount_v2, &count);
  for (unsigned index = 0; index < count; ++index) {
    // A scheduler may deny a job some of the GPUs that are counted.
    if (Handle device = nullptr; nvml.succeeds(nvmlDeviceGetHandleByIndex_v2, index, &device)) {
      driver.gpus.push_back(describe_gpu(nvml, device));
    }
  }
  return driver;
}

} // namespace cudaenv
