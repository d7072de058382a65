"""As much of CuPy as `verify --python` uses, on the CPU. The variable FAKE names a behaviour."""

import contextlib
import ctypes
import os
import signal
import sys
from types import SimpleNamespace

__version__ = "13.9"
FAKE = os.environ.get("FAKE")

print('{"finished": true} is noise, as frameworks print it')
if FAKE == "import":
    raise ImportError(
        "\n=====\nFailed to import CuPy.\n\nOriginal error:\n"
        "  ImportError: libcudart.so.12: cannot open shared object file\n====="
    )
if FAKE == "cudnn":
    ctypes.CDLL("libcudnn.so.9")
if FAKE == "memory":
    assert os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] == "false"
    assert os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] == "true"


def properties(_index):
    if FAKE == "no-gpu":
        print("Could not load dynamic library 'libcublas.so.12'", file=sys.stderr)
        raise RuntimeError("no device")
    return {"name": b"Fake GPU"}


cuda = SimpleNamespace(
    runtime=SimpleNamespace(is_hip=FAKE == "rocm", getDeviceProperties=properties),
    Device=contextlib.nullcontext,
)


class Array(list):
    def tolist(self):
        return list(self)

    def __matmul__(self, other):
        if FAKE == "error":
            raise RuntimeError("CUBLAS_STATUS_NOT_INITIALIZED\nSome advice.")
        if FAKE == "full":
            raise MemoryError("Out of memory allocating 4,096 bytes")
        if FAKE == "crash":
            os.abort()
        if FAKE == "hang":
            signal.pause()
        columns = list(zip(*other))
        return Array(
            [sum(a * b for a, b in zip(row, it)) for it in columns] for row in self
        )


def array(values, _type):
    return Array(values)


def ElementwiseKernel(*_source):
    addend = {"wrong": 2, "nan": float("nan")}.get(FAKE, 1)
    return lambda values: Array(x * x + addend for x in values)
