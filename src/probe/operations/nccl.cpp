// NCCL: an all-reduce among one rank.
#include "probe/components.hpp"
#include "probe/device.hpp"

#include <cstdlib>

namespace cudaenv::nvidia {

constexpr int ncclFloat = 7;
constexpr int ncclScalarHostImmediate = 1;
FUNCTION(ncclGetErrorString, const char*(int));
FUNCTION(ncclCommInitAll, int(Handle*, int, const int*));
FUNCTION(ncclRedOpCreatePreMulSum, int(int*, void*, int, int, Handle));
FUNCTION(ncclAllReduce, int(const void*, void*, Size, int, int, Handle, Handle));

} // namespace cudaenv::nvidia

namespace cudaenv {
namespace {

using namespace nvidia;

/// Even one rank opens a socket. Whatever the user's settings are, it must stay on this machine.
void keep_to_loopback() {
  for (const auto& [name, value] : {std::pair{"NCCL_SOCKET_IFNAME", "lo"},
                                    {"NCCL_NET", "Socket"},
                                    {"NCCL_IB_DISABLE", "1"},
                                    {"NCCL_NET_PLUGIN", "none"},
                                    {"NCCL_RAS_ENABLE", "0"}}) {
    ::setenv(name, value, 1);
  }
  ::unsetenv("NCCL_COMM_ID");
}

std::string run_all_reduce(const OperationInput& input) {
  const Library nccl = input.library.explained_by(ncclGetErrorString);
  // With one rank a plain sum is only a copy, and runs no kernel of NCCL's.
  if (nccl.find(ncclRedOpCreatePreMulSum) == nullptr) {
    throw NotSupported{"the PreMulSum all-reduce needs NCCL 2.11 or later"};
  }
  keep_to_loopback();
  std::vector<float> values = random_numbers(4096);
  const DeviceArray<float> sent{input.runtime, values};
  const DeviceArray<float> received{input.runtime, values.size()};

  Handle communicator = nullptr;
  nccl.call(ncclCommInitAll, &communicator, 1, &input.device);
  float factor = 2;
  int doubled_sum = 0;
  nccl.call(ncclRedOpCreatePreMulSum, &doubled_sum, &factor, ncclFloat, ncclScalarHostImmediate,
            communicator);
  nccl.call(ncclAllReduce, sent.address(), received.address(), values.size(), ncclFloat, doubled_sum,
            communicator, nullptr);

  for (float& value : values) {
    value *= factor;
  }
  compare("the all-reduce", received.read(), values);
  return "a PreMulSum all-reduce of one rank, over loopback, matches the CPU's";
}

const OperationFor k_registered{"nccl", run_all_reduce};

} // namespace
} // namespace cudaenv
