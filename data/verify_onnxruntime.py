"""ONNX Runtime, which has no gradients and compiles nothing. See verify_main.py."""

from typing import Any, Tuple, Union

import numpy
import onnxruntime
import verify_work as work

VERSION = onnxruntime.__version__
CUDA = "CUDAExecutionProvider"


def field(number: int, value: Union[int, bytes]) -> bytes:
    """A field of a protocol buffer, for values and lengths below 128. The package onnx is rarely installed."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value)]) + value


def model(operator: bytes) -> bytes:
    """y = operator(a, b) on float tensors of any shape. The numbers are those of onnx.proto."""

    def tensor(name: bytes) -> bytes:
        return field(1, name) + field(2, field(1, field(1, 1)))

    node = field(1, b"a") + field(1, b"b") + field(2, b"y") + field(4, operator)
    inputs = field(11, tensor(b"a")) + field(11, tensor(b"b"))
    graph = field(1, node) + field(2, b"check") + inputs + field(12, tensor(b"y"))
    return field(1, 6) + field(7, graph) + field(8, field(2, 11))  # IR 6, operators 11


def session(operator: bytes, provider: str) -> Any:
    options = onnxruntime.SessionOptions()
    if provider == CUDA:
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    made = onnxruntime.InferenceSession(
        model(operator), options, providers=[provider], enable_fallback=0
    )
    made.disable_fallback()
    work.require_device(made.get_providers()[0], provider)
    return made


def has_cuda() -> bool:
    return CUDA in onnxruntime.get_available_providers()


def find_gpu() -> Tuple[Any, str]:
    if not has_cuda():
        raise work.Wrong("it has no CUDA provider")
    # Its makers ask programs to call this, and it finds NVIDIA's wheels in no other way.
    if hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()
    session(b"MatMul", CUDA)
    return CUDA, "GPU 0"


def run(operator: bytes, provider: str, first: Any, second: Any) -> Any:
    inputs = {"a": numpy.array(first, "float32"), "b": numpy.array(second, "float32")}
    return session(operator, provider).run(None, inputs)[0].tolist()


def product(provider: str) -> Any:
    return run(b"MatMul", provider, work.LEFT, work.RIGHT)


def convolution(provider: str) -> Any:
    return run(b"Conv", provider, work.INPUT, work.WEIGHTS)
