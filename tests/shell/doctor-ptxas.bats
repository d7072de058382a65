#!/usr/bin/env bats
# Which ptxas XLA runs. The real tier asks JAX itself.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  OLD=$SYS/usr/local/cuda-12.4 NEW=$SYS/usr/local/cuda-13.0
  full_toolkit "$OLD" 12.4.127
  full_toolkit "$NEW" 13.0.96
  make_venv
  package jaxlib-0.11.2
  package jax_cuda13_plugin-0.11.2
  eval "$(cudaenv init bash)"
  cudaenv use 12.4
}

add_runtime_wheel() {
  package nvidia_cuda_runtime-13.0.96
  mkdir -p "$SITE/nvidia/cu13/lib"
}

add_nvcc_wheel() {
  package nvidia_cuda_nvcc-13.0.88
  install -D "$NEW/bin/ptxas" "$SITE/nvidia/cu13/bin/ptxas"
}

has_no_old_ptxas() {
  examine
  assert_output_lacks xla-ptxas-old
}

@test "JAX without the nvcc wheel runs the selection's ptxas, and with it does not" {
  add_runtime_wheel
  examine
  finds framework-toolkit-differs note "compiles its kernels with that toolkit's ptxas"
  finds xla-ptxas-old warning "ptxas of CUDA 13.0, and finds that of 12.4" "first on PATH" "pip install --upgrade 'nvidia-cuda-nvcc==13.*'"
  add_nvcc_wheel
  has_no_old_ptxas
  finds framework-toolkit-differs note "matters only for building extensions"
}

@test "JAX without any wheel follows XLA_FLAGS, and needs the toolkit" {
  make_cudnn "$SYS/opt/cudnn" 9.12.0 13.0
  examine
  finds xla-ptxas-old warning "XLA_FLAGS leads to" "cudaenv use 13.0"
  eval "$FIX"
  has_no_old_ptxas
}

@test "CUDA_ROOT overrides the wheel" {
  add_runtime_wheel
  add_nvcc_wheel
  export CUDA_ROOT=$OLD
  examine
  finds xla-ptxas-old warning "CUDA_ROOT leads to $OLD/bin/ptxas"
  eval "$FIX"
  has_no_old_ptxas
}

@test "TensorFlow follows XLA_FLAGS past its wheel" {
  rm -r "$SITE"/jax*
  make_tensorflow 2.18.0
  full_toolkit "$T/cuda-12.5" 12.5.82
  package nvidia_cuda_nvcc_cu12-12.5.82
  install -D "$T/cuda-12.5/bin/ptxas" "$SITE/nvidia/cuda_nvcc/bin/ptxas"
  examine
  finds xla-ptxas-old warning "ptxas of CUDA 12.5, and finds that of 12.4" "it precedes the wheel's"
  eval "$FIX"
  has_no_old_ptxas
}

@test "a switch warns that JAX for a newer CUDA will take its ptxas, and sets no flag once JAX has its own" {
  mkdir -p "$SITE/jax_plugins/xla_cuda13"
  use_again() { cudaenv use 12.4 2>"$T/said" && output=$(<"$T/said"); }
  use_again
  assert_output_has 'is for CUDA 13 and has no ptxas of its own, so it will take that of CUDA 12.4'
  add_nvcc_wheel
  mkdir -p "$SITE/nvidia/cu13/nvvm/libdevice"
  use_again
  assert_output_lacks ptxas
  assert_equal "${XLA_FLAGS-}" ''
}
