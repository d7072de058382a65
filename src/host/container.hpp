// The container that cudaenv runs in, and the limits that were set on it.
#pragma once

#include "host/host.hpp"

namespace cudaenv {

enum class ContainerRuntime { docker, podman, kubernetes, apptainer, enroot, other };

/// Nothing outside a container.
std::optional<ContainerRuntime> find_container(const Host& host);

/// In bytes. Nothing means that there is no limit, or that none is known.
struct ResourceLimit {
  std::optional<std::uint64_t> soft;
  std::optional<std::uint64_t> hard;
};

/// A row of /proc/self/limits, such as "Max locked memory".
ResourceLimit read_resource_limit(const Host& host, std::string_view row);

/// The size that a text like /proc/mounts or mountinfo gives /dev/shm.
std::optional<std::uint64_t> shared_memory_in(std::string_view mounts);

struct ContainerLimits {
  ContainerRuntime runtime = ContainerRuntime::other;
  std::optional<std::uint64_t> shared_memory;
  ResourceLimit locked_memory; ///< none for a process that may lock memory regardless
  bool has_infiniband = false;
};

std::optional<ContainerLimits> read_container_limits(const Host& host);

} // namespace cudaenv
