"""JAX. See verify_main.py."""

import glob
import os
import sys
from typing import Any, Tuple

import jax
import jax.numpy as jnp
import jaxlib
import numpy
import verify_work as work

VERSION = jax.__version__


def has_cuda() -> bool:
    """By its plug-in, or by the jaxlib that had CUDA inside it."""
    places = [(folder, "jax_plugins/xla_cuda*/*.so") for folder in sys.path]
    places += [(jaxlib.__path__[0], it) for it in ("cuda/*.so", "*cusolver*.so")]
    return any(glob.glob(os.path.join(glob.escape(it), name)) for it, name in places)


def find_gpu() -> Tuple[Any, str]:
    if not has_cuda():
        raise work.Wrong("it has no CUDA plug-in")
    device = jax.devices("gpu")[0]
    return device, device.device_kind


def put(values: Any, device: Any) -> Any:
    return jax.device_put(numpy.array(values, "float32"), device)


def fetch(array: Any, device: Any) -> Any:
    (actual,) = array.devices() if hasattr(array, "devices") else [array.device()]
    work.require_device(actual, device)
    return array.tolist()


def product(device: Any) -> Any:
    return fetch(put(work.LEFT, device) @ put(work.RIGHT, device), device)


def gradients(device: Any) -> Any:
    result, backward = jax.vjp(
        lambda image, weights: jax.lax.conv(image, weights, (1, 1), "VALID"),
        put(work.INPUT, device),
        put(work.WEIGHTS, device),
    )
    return [fetch(it, device) for it in (result, *backward(put(work.UPSTREAM, device)))]


def kernel(device: Any) -> Any:
    # power() makes XLA link libdevice.
    compiled = jax.jit(lambda x, power: jnp.power(jnp.abs(x), power) + 1)
    return fetch(compiled(put(work.VALUES, device), put(2, device)), device)
