"""Prints the tool that a package's own code finds, or fails as the package does. No GPU is needed."""

import os
import subprocess
import sys


def triton(capability):
    """Also has that ptxas assemble an empty module for the target that Triton would name."""
    from triton.backends.nvidia import compiler

    ptxas = compiler.get_ptxas(int(capability))
    target = compiler.sm_arch_from_capability(int(capability))
    major, minor = divmod(compiler.ptx_get_version(ptxas.version), 10)
    print(ptxas.path, flush=True)
    with open("empty.ptx", "w") as source:
        source.write(f".version {major}.{minor}\n.target {target}\n.address_size 64\n")
    subprocess.run(
        [ptxas.path, f"--gpu-name={target}", "empty.ptx", "-o", "empty.cubin"],
        check=True,
    )


def flashinfer():
    from flashinfer.jit.cpp_ext import get_cuda_path

    nvcc = os.path.join(get_cuda_path(), "bin/nvcc")
    print(nvcc, flush=True)
    subprocess.run([nvcc, "--version"], check=True)


def numba():
    from numba.cuda.cudadrv import libs, nvvm

    print(
        libs.get_cudalib("nvvm"), nvvm.NVVM().get_version(), len(libs.open_libdevice())
    )


{"triton": triton, "flashinfer": flashinfer, "numba": numba}[sys.argv[1]](*sys.argv[2:])
