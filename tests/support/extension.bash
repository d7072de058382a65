# shellcheck shell=bash
# A real project: PyTorch, and an extension whose CUDA source calls cuBLAS.

# write_extension_project TORCH: writes it into this folder, for that release of PyTorch.
write_extension_project() {
  cat >pyproject.toml <<END
[project]
name = "app"
version = "0"
requires-python = "==3.11.*"
dependencies = ["torch==$1", "numpy", "setuptools"]

[tool.uv]
package = false
END
  mkdir csrc
  cat >csrc/op.cu <<'END'
#include <ATen/cuda/CUDAContext.h>
#include <cublas_v2.h>
#include <torch/library.h>
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
int64_t blas_major(const at::Tensor& x) {
  if (x.is_cuda()) {
    float one = 1;
    twice<<<1, x.numel()>>>(x.data_ptr<float>());
    cublasSscal(at::cuda::getCurrentCUDABlasHandle(), x.numel(), &one, x.data_ptr<float>(), 1);
  }
  int major = 0;
  cublasGetProperty(MAJOR_VERSION, &major);
  return major;
}
TORCH_LIBRARY(app, m) { m.def("blas_major", blas_major); }
END
  cat >csrc/module.cpp <<'END'
#include <Python.h>
static PyModuleDef module{PyModuleDef_HEAD_INIT, "op"};
PyMODINIT_FUNC PyInit_op() { return PyModule_Create(&module); }
END
  cat >setup.py <<'END'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("op", ["csrc/op.cu", "csrc/module.cpp"], libraries=["cublas"], extra_compile_args=["-O0"])
setup(packages=[], ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
END
  echo 'import torch, op; print("cuBLAS", torch.ops.app.blas_major(torch.ones(1)))' >check.py
}
