"""PyTorch, with Triton for its JIT kernel. See verify_main.py."""

import importlib.util
import os
from typing import Any, Tuple

import torch
import verify_work as work

VERSION = torch.__version__


def has_cuda() -> bool:
    return torch.version.cuda is not None


def find_gpu() -> Tuple[Any, str]:
    if not has_cuda():  # a build for ROCm calls its devices "cuda" too
        raise work.Wrong("it is not built for CUDA")
    torch.cuda.init()  # unlike is_available(), this says what is wrong
    return torch.device("cuda", 0), torch.cuda.get_device_name(0)


def fetch(tensor: Any, device: Any) -> Any:
    work.require_device(tensor.device, device)
    return tensor.tolist()


def product(device: Any) -> Any:
    left, right = (torch.tensor(it, device=device) for it in (work.LEFT, work.RIGHT))
    return fetch(left @ right, device)


def gradients(device: Any) -> Any:
    image = torch.tensor(work.INPUT, device=device, requires_grad=True)
    weights = torch.tensor(work.WEIGHTS, device=device, requires_grad=True)
    result = torch.nn.functional.conv2d(image, weights)
    result.backward(torch.tensor(work.UPSTREAM, device=device))
    return [fetch(it, device) for it in (result, image.grad, weights.grad)]


def kernel(device: Any) -> Any:
    if importlib.util.find_spec("triton") is None:
        raise work.Skipped("Triton is not installed")
    if device.type == "cuda" and torch.cuda.get_device_capability(device) < (7, 0):
        raise work.Skipped("Triton needs compute capability 7.0")
    # A cached kernel would hide a missing compiler. Triton loads libraries from its cache.
    if not os.statvfs(".").f_flag & os.ST_NOEXEC:
        os.environ["TRITON_CACHE_DIR"] = os.path.abspath("triton-cache")
    from verify_triton import square_plus_one

    values = torch.tensor(work.VALUES, device=device)
    result = torch.zeros_like(values)
    square_plus_one[(1,)](values, result, COUNT=len(work.VALUES))
    return fetch(result, device)
