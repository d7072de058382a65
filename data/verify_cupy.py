"""CuPy, which has no gradients and no longer uses cuDNN. See verify_main.py."""

from typing import Any, Tuple

import cupy
import verify_work as work

VERSION = cupy.__version__


def has_cuda() -> bool:
    return not getattr(cupy.cuda.runtime, "is_hip", False)


def find_gpu() -> Tuple[Any, str]:
    if not has_cuda():
        raise work.Wrong("it is not built for CUDA")
    name = cupy.cuda.runtime.getDeviceProperties(0)["name"]
    return cupy.cuda.Device(0), name.decode(errors="replace")


def product(device: Any) -> Any:
    with device:
        left, right = (cupy.array(it, "float32") for it in (work.LEFT, work.RIGHT))
        return (left @ right).tolist()


def kernel(device: Any) -> Any:
    compiled = cupy.ElementwiseKernel(
        "float32 x", "float32 y", "y = x * x + 1", "check"
    )
    with device:
        return compiled(cupy.array(work.VALUES, "float32")).tolist()
