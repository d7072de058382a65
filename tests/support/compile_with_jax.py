"""Has JAX compile one kernel for an A100, which takes no GPU, and no library beside the compiler."""

import jax
from jax.experimental import topologies

A100 = """
gpu_device_info {
  threads_per_block_limit: 1024 threads_per_warp: 32 threads_per_core_limit: 2048 core_count: 108 fpus_per_core: 64
  shared_memory_per_block: 49152 shared_memory_per_block_optin: 166912 shared_memory_per_core: 167936
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  registers_per_core_limit: 65536 registers_per_block_limit: 65536
  memory_bandwidth: 2039000000000 l2_cache_size: 41943040 clock_rate_ghz: 1.1 device_memory_size: 79050250240
  cuda_compute_capability { major: 8 }
}
platform_name: "CUDA"
"""

jax.config.update("jax_platforms", "cpu")
device = topologies.get_topology_desc(
    "one", "cuda", target_config=A100, topology="1x1x1"
).devices[0]
argument = jax.ShapeDtypeStruct(
    (8,), "float32", sharding=jax.sharding.SingleDeviceSharding(device)
)
jax.jit(lambda x: x + 1).lower(argument).compile()
