"""Numba, where the product is a JIT kernel too. See verify_main.py."""

import importlib.util
from typing import Any, Tuple

import numba
import numpy
import verify_work as work
from numba import cuda

VERSION = numba.__version__


def has_cuda() -> bool:
    """Many packages bring Numba for the CPU alone. Its built-in CUDA target counts only where it is usable."""
    return importlib.util.find_spec("numba_cuda") is not None or cuda.is_available()


def find_gpu() -> Tuple[Any, str]:
    if not has_cuda():
        raise work.Wrong("numba-cuda is not installed")
    if numba.config.ENABLE_CUDASIM:
        raise work.Wrong("NUMBA_ENABLE_CUDASIM makes it simulate one on the CPU")
    name = cuda.select_device(0).name
    return None, name.decode(errors="replace") if isinstance(name, bytes) else name


def launch(function: Any, *operands: Any) -> Any:
    """With a thread for each row of the result, which has the first operand's shape."""
    arrays = [cuda.to_device(numpy.array(it, "float32")) for it in operands]
    result = cuda.to_device(numpy.zeros(arrays[0].shape, "float32"))
    cuda.jit(function)[1, len(operands[0])](result, *arrays)
    return result.copy_to_host().tolist()


def multiply(result: Any, left: Any, right: Any) -> None:
    row = cuda.grid(1)
    for column in range(right.shape[1]):
        for i in range(right.shape[0]):
            result[row, column] += left[row, i] * right[i, column]


def square_plus_one(result: Any, values: Any) -> None:
    i = cuda.grid(1)
    result[i] = values[i] * values[i] + 1


def product(_device: None) -> Any:
    return launch(multiply, work.LEFT, work.RIGHT)


def kernel(_device: None) -> Any:
    return launch(square_plus_one, work.VALUES)
