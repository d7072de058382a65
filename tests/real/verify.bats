#!/usr/bin/env bats
# The probe on real toolkits. The sysroot hides any driver, so all of this is what needs no GPU.

load ../support/sandbox
load ../support/real

setup() {
  enter_sandbox
}

# loads FOLDER VERSION TEXT...: the toolkit in that folder is sound.
loads() {
  cudaenv add "$1"
  run cudaenv verify "$2"
  assert_status 0 && assert_output_has $'\nloaded: ' "${@:3}"
}

@test "every conda toolkit loads, with its own cuDNN and NVRTC" {
  loads "$(real_toolkit 9.2)" 9.2 "runtime 9.2, NVRTC 9.2"
  loads "$(real_toolkit 10.2)" 10.2 "runtime 10.2, NVRTC 10.2, cuDNN 7.6.5"
  loads "$(real_toolkit 11.2)" 11.2 "runtime 11.2, NVRTC 11.2, cuDNN 8.1.0 with 6 sub-libraries"
  loads "$(real_toolkit 11.8)" 11.8 "runtime 11.8, NVRTC 11.8, cuDNN 8.9.7 with 6 sub-libraries"
  loads "$(real_toolkit 12.1)" 12.1 "runtime 12.1, NVRTC 12.1"
  loads "$(real_toolkit 12.4)" 12.4 "runtime 12.4, NVRTC 12.4"
  loads "$(real_toolkit 12.9)" 12.9 "runtime 12.9, NVRTC 12.9, cuDNN 9.10"
  loads "$(real_toolkit 13)" 13.2 "runtime 13.2, NVRTC 13.2, cuDNN 9.20"
}

@test "pip wheels load" {
  loads "$(real_venv wheels-13 nvidia-cuda-{runtime,nvrtc,nvcc,crt,cccl}'==13.0.*' 'nvidia-nvvm==13.0.*')" 13.0 \
    "runtime 13.0, NVRTC 13.0"
  loads "$(real_venv torch-cu124 torch==2.5.1)" 12.4 "runtime 12.4, NVRTC 12.4, cuDNN 9.1"
}

@test "--full loads the math libraries, and builds against cudnn.h" {
  cudaenv add "$(real_toolkit 11.2)"
  cudaenv add "$(real_toolkit 12.9)"
  run cudaenv verify 11.2 --full
  assert_status 0
  assert_output_has "cublas, cublasLt, cufft, curand, cusparse, cusolver, cupti" "has no nvcc"
  run cudaenv verify 12.9 --full
  assert_status 0
  assert_output_has "built a program that uses cudnn.h, and did not run it"
}

@test "a cuDNN for CUDA 13 fails with 12.4" {
  cudaenv add "$(real_toolkit 13)"
  cudaenv add "$(real_toolkit 12.4)"
  sed -i 's/^cuda = .*/cuda = ""/' "$ROOT/registry.toml" # of unknown build, so that it is not refused before the probe
  run cudaenv verify 12.4 --cudnn 9.20
  assert_status 3
  assert_output_has "was built for CUDA 13"
}

@test "a real runtime that was cut short fails" {
  mkdir -p cut/lib64
  cp -P "$(real_toolkit 11.2)"/lib/libcudart.so* cut/lib64
  cudaenv add cut
  truncate -s 200000 cut/lib64/libcudart.so.11.2.152
  run cudaenv verify 11.2
  assert_status 3
  assert_output_has "libcudart.so.11.2.152 crashed (Bus error)" "cut short"
}

@test "the real stub is not taken for a driver" {
  mkdir stub
  cp "$(real_conda stub-12.9 cuda-version=12.9 cuda-driver-dev)"/targets/*/lib/stubs/libcuda.so stub/libcuda.so.1
  cudaenv add "$(real_toolkit 12.4)"
  LD_LIBRARY_PATH=$PWD/stub run cudaenv verify 12.4
  assert_status 3
  assert_output_has "$PWD/stub/libcuda.so.1 is a stub for linking"
}

@test "cuDNN 9.27, which links the driver, is loaded without one, and is not sound without cuBLAS" {
  ! PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -qF libcuda.so.1 || skip "this machine has a driver"
  unset CUDAENV_VERIFY
  cudaenv add "$(real_toolkit_for_components)"
  run cudaenv install "$(real_wheel nvidia-cudnn-cu12==9.27.0.42)" --yes
  assert_status 0
  assert_output_has "cuDNN 9.27.0 with" "for want of the driver: libcudnn_engines_runtime_compiled.so.9" $'\nloaded: '
  cudaenv verify 12.9 --cudnn 9.27.0.42
  cudaenv local 12.9 --cudnn 9.27
  cudaenv global 12.9 --cudnn 9.27
  cudaenv exec cudaenv doctor
  cudaenv exec cudaenv doctor "$ROOT"/cudnn/*/lib/libcudnn_engines_runtime_compiled.so.9

  cudaenv add "$(real_toolkit 12.4)"
  run cudaenv verify 12.4 --cudnn 9.27
  assert_status 3
  assert_output_has "cuDNN 9.27.0 opens libcublasLt.so.12 when it runs" "cudaenv install 12.4 --profile default --from conda"
  cudaenv uninstall cudnn-9.27
}
