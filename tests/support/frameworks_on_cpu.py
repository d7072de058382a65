"""Runs the steps of `verify --python` for one real framework on its CPU device or simulator."""

import importlib
import os
import sys

os.environ.update(TRITON_INTERPRET="1", NUMBA_ENABLE_CUDASIM="1")
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../../data"))
sys.dont_write_bytecode = True
script = importlib.import_module("verify_" + sys.argv[1])
devices = {
    "torch": lambda: script.torch.device("cpu"),
    "tensorflow": lambda: "CPU:0",
    "jax": lambda: script.jax.devices("cpu")[0],
    "onnxruntime": lambda: "CPUExecutionProvider",
    "numba": lambda: None,
}
importlib.import_module("verify_main").run_steps(
    sys.stdout, script, devices[sys.argv[1]]()
)
