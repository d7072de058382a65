// What stands between a process and a running driver's GPUs: device files, nvidia_uvm and services.
#pragma once

#include "host/container.hpp"

namespace cudaenv {

struct DeviceNode {
  enum class State {
    usable,
    missing,
    no_permission, ///< by its owner, group and mode
    withheld,      ///< by a control group, as a container runtime or a scheduler sets one up
  };

  Path path;
  State state = State::missing;
  std::string group; ///< the one that may use it; empty if that is root's, or none may
};

struct GpuAccess {
  DeviceNode control; ///< /dev/nvidiactl, or a Jetson's /dev/nvmap
  DeviceNode uvm;
  std::vector<DeviceNode> gpus; ///< those that are present

  bool has_uvm = true;            ///< false on WSL and on a Jetson, whose drivers work without it
  bool is_uvm_unloaded = false;   ///< false too if the modules cannot be listed
  bool is_uvm_node_stale = false; ///< its number is no longer the module's
  bool is_kernel_removed = false; ///< an upgrade took the running kernel's modules away
  std::int64_t suspends = 0;      ///< since the boot
  bool has_fabric_manager = false;

  bool is_wsl = false;
  std::optional<ContainerRuntime> container;
  ResourceLimit address_space;
};

/// Opens no device: that would start a GPU, and may never return.
GpuAccess read_gpu_access(const Host& host);

} // namespace cudaenv
