"""Runs one framework for `cudaenv verify --python`, or with --installed says which of the named ones are here.

It writes a line of JSON as each thing happens, so a crash loses nothing before it. src/verify/python/report.cpp
reads those lines. The script verify_NAME.py of a framework has VERSION, has_cuda(), find_gpu(), which gives a
device and its name or raises, and the steps of verify_work.STEPS.
"""

import ctypes
import importlib
import importlib.util
import json
import os
import platform
import re
import sys
from typing import Any, List, TextIO

import verify_work as work


def send(out: TextIO, **members: Any) -> None:
    # The first line break ends whatever a site's start-up code has printed.
    print("\n" + json.dumps(members), file=out, flush=True)


def error_line(error: BaseException) -> str:
    """The line that says most. Frameworks wrap an error in banners, tracebacks and advice."""
    text = re.sub(r" \[with .*?\]", "", str(error))  # a C++ template's arguments
    lines = [line.strip() for line in text.splitlines() if re.search(r"\w", line)]
    quoted = [line for line in lines if re.match(r"[\w.]*(Error|Exception): ", line)]
    if quoted:
        return quoted[-1]
    if isinstance(error, (work.Wrong, work.Skipped)):
        return lines[0]
    count = 2 if lines and lines[0].endswith(":") else 1
    return f"{type(error).__name__}: {' '.join(lines[:count])}"


def mapped_cudnn() -> List[str]:
    try:
        with open("/proc/self/maps", errors="replace") as maps:
            paths = {line[line.find("/") :].rstrip("\n") for line in maps}
    except OSError:
        return []
    return sorted(it for it in paths if re.search(r"/libcudnn(-\w+)?\.so[.\d]*$", it))


def ask_driver(out: TextIO) -> None:
    """A second opinion, which tells a machine without a GPU from a framework that fails to use one."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
        count = ctypes.c_int(0)
        code = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    except (OSError, AttributeError):
        return
    send(out, driver_code=code, driver_gpus=count.value)


def run_steps(out: TextIO, framework: Any, device: Any) -> None:
    for name, expected in work.STEPS.items():
        if not hasattr(framework, name):
            continue
        send(out, step=name, state="begun")
        try:
            work.compare(getattr(framework, name)(device), expected())
            send(out, step=name, state="ok", cudnn=mapped_cudnn())
        except work.Skipped as reason:
            send(out, step=name, state="skipped", detail=error_line(reason))
        except Exception as error:
            send(out, step=name, state="failed", detail=error_line(error))
            return  # after most CUDA errors, every later call fails too


def try_framework(out: TextIO, name: str) -> None:
    send(out, step="import", state="begun")
    try:
        framework = importlib.import_module("verify_" + name)
        send(out, version=str(framework.VERSION), has_cuda=bool(framework.has_cuda()))
    except Exception as error:
        send(out, step="import", state="failed", detail=error_line(error))
        return
    send(out, step="import", state="ok")
    send(out, step="device", state="begun")
    try:
        device, title = framework.find_gpu()
    except Exception as error:
        ask_driver(out)
        send(out, step="device", state="failed", detail=error_line(error))
        return
    send(out, step="device", state="ok", gpu=str(title))
    run_steps(out, framework, device)


def is_installed(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    # An uninstall can leave a bare folder, which Python takes for a namespace package.
    return spec is not None and spec.origin not in (None, "namespace")


def main(arguments: List[str]) -> None:
    out = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # frameworks print as they please
    if arguments[0] == "--installed":
        installed = [name for name in arguments[1:] if is_installed(name)]
        send(out, python=platform.python_version(), installed=installed)
    else:
        try_framework(out, arguments[0])
        send(out, finished=True, cudnn=mapped_cudnn())


if __name__ == "__main__":
    main(sys.argv[1:])
