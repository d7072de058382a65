#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# explain on messages that the real loader, nvcc, CMake and frameworks print.

load ../support/sandbox
load ../support/fakes
load ../support/real
load ../support/doctor
load ../support/explain

setup() {
  enter_sandbox
  export PYTHONDONTWRITEBYTECODE=1
  echo '__global__ void kernel() {}' >kernel.cu
}

# explain_failure COMMAND...: the command must fail, and explain must know why.
explain_failure() {
  ! "$@" >failure.log 2>&1 || fail "it did not fail: $*" || return
  explain failure.log || fail "$(<failure.log)"
}

add_real() {
  cudaenv add "$(real_toolkit "$1")" >/dev/null 2>&1
}

activate() {
  export VIRTUAL_ENV=$1 PATH=$1/bin:$PATH
}

# What PyTorch asks of nvcc before it builds an extension.
check_builder() {
  python -c 'from torch.utils import cpp_extension as c; c._check_cuda_version("g++", c.TorchVersion("11.0"))'
}

@test "the loader's messages" {
  library lib/libcublas.so.12 'int cublasNew() {}'
  build_c app 'int main() { cublasNew(); }' lib/libcublas.so.12
  export LD_LIBRARY_PATH=$PWD/lib
  library lib/libcublas.so.12
  explain_failure ./app
  explains symbol-missing unconfirmed "lacks cublasNew"
  : >lib/libcublas.so.12
  explain_failure ./app
  explains library-damaged confirmed
  seq 1000 >lib/libcublas.so.12
  explain_failure ./app
  explains library-damaged confirmed "invalid ELF header"
}

@test "a program for CUDA 11 runs after the fix" {
  add_real 11.8
  program app "$(real_toolkit 11.8)/lib/libcudart.so.11.0"
  explain_failure ./app
  explains library-unreachable confirmed "cudaenv use 11.8"
  apply_fix
  ./app
}

@test "each error text of the real runtime is known by itself" {
  build_c texts 'char *cudaGetErrorString(); int main(int n, char **v) { puts(cudaGetErrorString(atoi(v[1]))); }' \
    "$(real_toolkit 12.9)/lib/libcudart.so.12" "-Wl,-rpath,$(real_toolkit 12.9)/lib"
  for pair in 2=gpu-out-of-memory 34=driver-stub 35=driver-too-old 209=gpu-not-covered 222=driver-no-jit \
    700=kernel-bad-access 710=kernel-assert 803=driver-mismatch 804=driver-compat; do
    explain "CUDA error: $(./texts "${pair%=*}")"
    explains "${pair#*=}" unconfirmed
  done
}

@test "nvcc compiles for the target after the fix, whether it was too new or too old" {
  add_real 12.4
  add_real 13
  eval "$(cudaenv env 12.4)"
  explain_failure nvcc -arch=compute_120 -ptx kernel.cu
  explains gpu-too-new confirmed "cudaenv use 13"
  apply_fix
  nvcc -arch=compute_120 -ptx kernel.cu
  explain_failure nvcc -arch=sm_61 -ptx kernel.cu
  explains gpu-too-old confirmed "cudaenv use 12.4"
  apply_fix
  nvcc -arch=sm_61 -ptx kernel.cu
}

@test "the messages of nvcc's headers and of ptxas" {
  old=$(real_toolkit 12.4)/bin
  explain_failure "$old/nvcc" -U__GNUC__ -D__GNUC__=14 -E -o /dev/null kernel.cu
  explains compiler-too-new unconfirmed
  "$(real_toolkit 13)/bin/nvcc" -ptx kernel.cu
  explain_failure "$old/ptxas" -arch=sm_75 kernel.ptx
  explains jit-tool-old unconfirmed "older than the compiler"
  explain_failure "$old/ptxas" --gpu-name=sm_121a kernel.ptx
  explains jit-tool-old unconfirmed sm_121
}

@test "CMake finds the toolkit after the fix" {
  add_real 12.4
  printf 'cmake_minimum_required(VERSION 3.20)\nproject(p CUDA)\n' >CMakeLists.txt
  configure=("$(outside sh -c 'command -v cmake')" --fresh -B build)
  explain_failure "${configure[@]}"
  # Releases of CMake word this differently, and so get different ids.
  explains "$(jq -r '.findings[0].id' <<<"$REPORT")" confirmed "no nvcc is on PATH" "cudaenv use 12.4"
  apply_fix
  "${configure[@]}"
}

@test "PyTorch with no driver, and with a CUDA_HOME that is no toolkit" {
  add_real 12.4
  activate "$(real_torch)"
  explain_failure python -c 'import torch; torch.zeros(1).cuda()'
  explains driver-missing confirmed "run it on a machine with an NVIDIA GPU"
  export CUDA_HOME=$T/work
  explain_failure check_builder
  explains variable-malformed confirmed
  apply_fix
  eval "$(cudaenv env 12.4)"
  check_builder
}

@test "an nvcc of another major than PyTorch's" {
  add_real 12.4
  activate "$(real_stack torch)"
  eval "$(cudaenv env 12.4)"
  explain_failure check_builder
  explains framework-toolkit-differs confirmed "cudaenv use 13.0"
}

@test "torchaudio of another PyTorch, which doctor confirms" {
  activate "$(real_torch)"
  mkdir site
  cp -as "$(real_stack torch)"/lib/*/site-packages/torchaudio* site
  export PYTHONPATH=$PWD/site
  explain_failure python -c 'import torchaudio'
  assert_equal "$(jq -r '.findings[] | [(.id | startswith("package-for-other")), .confirmed] | all' <<<"$REPORT")" true
  [[ $(jq -r '.findings[].fix' <<<"$REPORT") == *'pip install'*torchaudio* ]] || fail "$REPORT"
}

@test "CuPy, Numba and JAX on a machine with no driver" {
  explain_failure "$(real_stack cupy)/bin/python" -c 'import cupy; cupy.zeros(1)'
  explains driver-too-old unconfirmed
  explain_failure "$(real_stack vllm)/bin/python" -c 'from numba import cuda; cuda.current_context()'
  explains driver-library-missing confirmed
  explain_failure "$(real_stack jax)/bin/python" -c 'import jax; jax.devices("cuda")'
  explains cause-unclear unconfirmed "there may be no driver"
}
