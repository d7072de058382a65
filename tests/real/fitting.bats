#!/usr/bin/env bats
# Real nvcc 12.4 under a gcc 14 that it refuses. The machine's own CUDA is hidden, since it masks link failures.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/real
load ../support/program

setup() {
  if ((EUID != 0)) || ! unshare -m true; then skip 'needs root and mount namespaces'; fi
  [[ -x /usr/bin/g++-12 && ! -e /usr/bin/g++-13 ]] || skip "needs g++ 12 as the system's newest that fits"
  enter_sandbox
  unset CUDAENV_SYSROOT
  cp "$(PATH=$OUTER_PATH command -v micromamba)" "$T"
  export MAMBA_EXE=$T/micromamba MAMBA_ROOT_PREFIX=$TEST_CACHE/mamba
  PATH=$(real_conda gcc-14 gxx=14)/bin:$PATH
  HIDDEN=()
  write_program
  echo 12.4 >.cudaversion
  on_machine cudaenv add "$(real_toolkit 12.4)"
}

teardown() {
  [[ -z ${ROOT-} ]] || rm -rf "$ROOT"
}

# on_machine COMMAND...: runs it without /usr/local, and without the programs in HIDDEN.
on_machine() {
  PROGRAMS=${HIDDEN[*]} unshare -m bash -ec 'mount -t tmpfs none /usr/local
    for program in $PROGRAMS; do mount --bind /dev/null "$program"; done
    exec "$@"' - "$@"
}

hide_system_gccs() {
  mapfile -t HIDDEN < <(realpath /usr/bin/{gcc,g++}-[0-9]*)
}

# Builds an extension with PYTHON's setuptools, imports it, and prints the majors of the gccs that built its two halves.
build_extension() {
  cat >op.cu <<'END'
#include "kernel.cuh"
#include <ATen/core/Tensor.h>
int gcc_of_kernel(const at::Tensor& x) {
  if (x.is_cuda()) turn<<<1, 1>>>(x.data_ptr<float>());
  return __GNUC__ * x.numel();
}
END
  cat >module.cpp <<'END'
#include <ATen/ops/ones.h>
#include <pybind11/pybind11.h>
int gcc_of_kernel(const at::Tensor& x);
PYBIND11_MODULE(op, m) { m.def("gccs", [] { return pybind11::make_tuple(gcc_of_kernel(at::ones({1})), __GNUC__); }); }
END
  cat >setup.py <<'END'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(ext_modules=[CUDAExtension("op", ["op.cu", "module.cpp"], extra_compile_args=["-O0"])], cmdclass={"build_ext": BuildExtension})
END
  TORCH_CUDA_ARCH_LIST=8.0 on_machine cudaenv exec "$1" setup.py -q build_ext --inplace >&2 &&
    on_machine cudaenv exec "$1" -W ignore -c 'import torch, op; print(*op.gccs())'
}

@test "by itself nvcc 12.4 refuses gcc 14, and no other CUDA is there to link with" {
  run on_machine "$(real_toolkit 12.4)/bin/nvcc" main.cu
  assert_output_has 'unsupported GNU version'
  run on_machine /usr/bin/g++ -shared other.cpp -lcudart_static
  assert_output_has 'cannot find -lcudart_static'
}

@test "nvcc gets the system's gcc 12 by hand, from make and from CMake, and plain gcc stays 14" {
  # conda's g++ cannot link the system's libstdc++, which a target with both languages would take.
  TARGETS=alone run on_machine bash -ec 'eval "$(cudaenv init bash)"; cudaenv use 12.4
    echo "built $(build_in_every_way 2>log), plain $(gcc -dumpversion)"'
  assert_output_has 'fitted: gcc 12 for nvcc (/usr/bin/g++-12)' 'built 12040 gcc 12 3, plain 14.'
  run grep -i warning log
  assert_status 1
}

@test "nvcc keeps its gcc in a build that has only its path, and yields to -ccbin with no warning" {
  local nvcc
  nvcc=$(on_machine cudaenv which nvcc)
  on_machine "$nvcc" main.cu
  assert_equal "$(./a.out)" '12040 gcc 12 3'
  run on_machine "$nvcc" -ccbin "$(command -v g++)" main.cu
  assert_output_has 'unsupported GNU version'
  assert_equal "$(on_machine "$nvcc" -ccbin /usr/bin/g++-12 main.cu 2>&1)" ''
}

@test "a PyTorch extension builds with the system's gcc 12" {
  assert_equal "$(build_extension "$(real_torch)/bin/python")" '12 14'
}

@test "PyTorch 2.11 builds one with nvcc 13.0, though it would refuse the gcc 16 on PATH" {
  local python
  python=$(real_newer_torch)/bin/python
  PATH=$(real_conda gcc-16 gxx=16)/bin:$PATH
  on_machine cudaenv add "$(real_wheels_13)"
  echo 13.0 >.cudaversion
  TORCH_DONT_CHECK_COMPILER_ABI=0 run build_extension "$python"
  assert_output_has 'is greater than the maximum required version by CUDA 13.0'
  assert_equal "$(build_extension "$python")" '12 16'
}

@test "with no gcc that fits, the printed command fetches one, and every way of building works" {
  hide_system_gccs
  run on_machine cudaenv exec nvcc main.cu
  assert_output_has 'unsupported GNU version'
  run on_machine cudaenv current
  assert_output_has "nvcc 12.4 takes gcc up to 13, and this host has only gcc 14; run 'cudaenv install 12.4 --with gcc'"
  run on_machine cudaenv install 12.4 --with gcc --yes
  assert_status 0
  assert_output_has "fitted: gcc 13 for nvcc ($ROOT/gcc/"

  assert_equal "$(on_machine cudaenv exec bash -c build_in_every_way)" '12040 gcc 13 3'
  assert_equal "$(build_extension "$(real_torch)/bin/python")" '13 14'
  [[ $(on_machine cudaenv exec gcc -dumpversion) == 14.* ]]
  run readelf -d direct
  assert_output_lacks "$ROOT/gcc"
}

@test "a pin's gcc 11 is fetched and used, though the system's gcc 12 would do" {
  echo 'gcc 11' >>.cudaversion
  run on_machine cudaenv exec nvcc main.cu
  assert_output_has 'gcc 11 is not installed'
  on_machine cudaenv install --yes
  PATH=${PATH#*:}
  echo '#include <zlib.h>' >>main.cu # the system's header and library, which that gcc does not see by itself
  on_machine cudaenv exec nvcc main.cu -lz
  assert_equal "$(./a.out)" '12040 gcc 11 3'
}
