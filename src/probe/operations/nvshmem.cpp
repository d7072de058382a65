// NVSHMEM: a job of one rank puts numbers into its own symmetric heap.
#include "probe/components.hpp"
#include "probe/device.hpp"

#include <cstdlib>

namespace cudaenv::nvidia {

/// Each of its structures starts with its revision and its size.
constexpr int first_revision_of(std::size_t size) {
  return (1 << 16) + static_cast<int>(size);
}

struct nvshmemx_uniqueid_v1 {
  int version = first_revision_of(sizeof(nvshmemx_uniqueid_v1));
  std::array<char, 124> internal{};
};
struct nvshmemx_uniqueid_args_v1 {
  int version = first_revision_of(sizeof(nvshmemx_uniqueid_args_v1));
  nvshmemx_uniqueid_v1* id = nullptr;
  int myrank = 0;
  int nranks = 1;
};
struct nvshmemx_init_args_v1 {
  int version = first_revision_of(sizeof(nvshmemx_init_args_v1));
  nvshmemx_uniqueid_args_v1 uid_args;
  std::array<char, 96> content{};
};
struct nvshmemx_init_attr_v1 {
  int version = first_revision_of(sizeof(nvshmemx_init_attr_v1));
  void* mpi_comm = nullptr;
  nvshmemx_init_args_v1 args;
};

constexpr int NVSHMEMX_INIT_WITH_UNIQUEID = 8;
FUNCTION(nvshmemx_get_uniqueid, int(nvshmemx_uniqueid_v1*));
FUNCTION(nvshmemx_hostlib_init_attr, int(unsigned, nvshmemx_init_attr_v1*));
FUNCTION(nvshmem_malloc, void*(Size));
FUNCTION(nvshmem_putmem, void(void*, const void*, Size, int));
FUNCTION(nvshmem_quiet, void());

} // namespace cudaenv::nvidia

namespace cudaenv {
namespace {

using namespace nvidia;

/// Whatever the user's settings are, the job must stay on this machine, and take little of the GPU's memory.
void keep_to_this_process() {
  for (const auto& [name, value] : {std::pair{"NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo"},
                                    {"NVSHMEM_REMOTE_TRANSPORT", "none"},
                                    {"NVSHMEM_IB_ENABLE_IBGDA", "0"},
                                    {"NVSHMEM_DISABLE_NCCL", "1"},
                                    {"NVSHMEM_SYMMETRIC_SIZE", "16M"}}) {
    ::setenv(name, value, 1);
  }
  ::unsetenv("NVSHMEM_BOOTSTRAP_UID_SESSION_ID");
}

std::string run_put(const OperationInput& input) {
  const Library nvshmem = input.library.explained_by({""});
  auto* const allocate = nvshmem.find(nvshmem_malloc);
  auto* const put = nvshmem.find(nvshmem_putmem);
  auto* const wait = nvshmem.find(nvshmem_quiet);
  if (nvshmem.find(nvshmemx_hostlib_init_attr) == nullptr || allocate == nullptr || put == nullptr ||
      wait == nullptr) {
    throw NotSupported{"this NVSHMEM cannot be started without its device library"};
  }
  keep_to_this_process();
  nvshmemx_uniqueid_v1 id;
  nvshmem.call(nvshmemx_get_uniqueid, &id);
  nvshmemx_init_attr_v1 attributes{.args = {.uid_args = {.id = &id}}};
  nvshmem.call(nvshmemx_hostlib_init_attr, NVSHMEMX_INIT_WITH_UNIQUEID, &attributes);

  const std::vector<float> values = random_numbers(4096);
  const Size bytes = values.size() * sizeof(float);
  const DeviceArray<float> source{input.runtime, values};
  void* const symmetric = allocate(bytes);
  if (symmetric == nullptr) {
    throw Failure{"nvshmem_malloc gave no memory"};
  }
  put(symmetric, source.address(), bytes, 0);
  wait();
  std::vector<float> arrived(values.size());
  input.runtime.call(cudaMemcpy, arrived.data(), symmetric, bytes, cudaMemcpyDeviceToHost);
  compare("the put", arrived, values);
  return "a put into the symmetric heap of one rank arrived";
}

const OperationFor k_registered{"nvshmem", run_put};

} // namespace
} // namespace cudaenv
