"""PyTorch's JIT kernel. It has a file of its own because Triton is optional, and reads a kernel's source."""

import triton
import triton.language as tl


@triton.jit
def square_plus_one(values: tl.tensor, result: tl.tensor, COUNT: tl.constexpr) -> None:
    offsets = tl.arange(0, COUNT)
    value = tl.load(values + offsets)
    tl.store(result + offsets, value * value + 1)
