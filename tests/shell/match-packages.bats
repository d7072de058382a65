#!/usr/bin/env bats
# match, for installed packages that are no framework.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  make_venv
}

# answers "OUTCOME CUDA CUDNN NEEDS_TOOLKIT" ARGUMENT...
answers() {
  run cudaenv match --json "${@:2}"
  assert_equal "$(jq -r '"\(.outcome) \(.cuda) \(.cudnn) \(.needs_toolkit)"' <<<"$output")" "$1"
}

# user NAME SONAME...: a package whose extension is linked against these.
user() {
  local soname files=()
  for soname in "${@:2}"; do
    files+=("$(needing "$soname")")
  done
  library "$SITE/$1/_C.so" "" "${files[@]}"
  package "$1-1.0" "$1/_C.so"
}

@test "a package that compiles with nvcc needs a toolkit, and not the wheel's cuDNN" {
  make_torch 2.5.1+cu124 12.4
  answers "fits 12.4 9.1 false" --driver 550 --gpu 8.0
  package flashinfer_python-0.6.11
  answers "fits 12.4 9.1 true" --driver 550 --gpu 8.0
  assert_output_has "flashinfer-python 0.6.11 compiles with nvcc" '"cudaenv install 12.4"'
  answers "fits 12.4 9.1 false" torch --driver 550 --gpu 8.0
  mkdir "$SITE/flashinfer_jit_cache"
  answers "fits 12.4 9.1 false" --driver 550 --gpu 8.0
}

@test "the nvcc suits the package and the GPU, within the wheels' major" {
  make_torch 2.8.0+cu128 12.8
  package deep_gemm-2.1.0
  run cudaenv match --driver 580 --gpu B200
  assert_output_has "the compiler of CUDA 12.8 does not serve" "Next: cudaenv install 12.9"
}

@test "numba-cuda needs a toolkit unless a wheel has NVVM, and Numba alone needs nothing" {
  make_torch 2.5.1+cu124 12.4
  package numba-0.65.0
  answers "fits 12.4 9.1 false" --driver 550 --gpu 8.0
  package numba_cuda-0.30.0
  answers "fits 12.4 9.1 true" --driver 550 --gpu 8.0
  assert_output_has "numba-cuda 0.30.0 compiles with NVVM"
  library "$SITE/nvidia/cu13/lib/libnvvm.so.4" 'const char *banner() { return "Cuda compilation tools, release 13.0, V13.0.88"; }'
  answers "fits 13.0 null false" numba-cuda --driver 580 --gpu 8.0
  answers "clash null null true" numba-cuda --driver 550 --gpu 8.0
}

@test "a package's libraries decide where there is no framework" {
  user speech libcublas.so.11 libcudnn.so.8
  answers "fits 11.8 8.9 true" --driver 580 --gpu 8.0
  assert_output_has "speech 1.0 needs CUDA 11.0 or a later 11.x with cuDNN 8"
  answers "clash null null true" --driver 440 --gpu 7.5
  assert_output_has "get a build of speech 1.0 for another CUDA"
}

@test "a package whose libraries are in wheels needs no toolkit" {
  user speech libcudart.so.12
  fake_library "$SITE/nvidia/cuda_runtime/lib/libcudart.so.12" libcudart.so.12
  answers "fits 12.4 null false" --driver 550 --gpu 8.0
}

@test "an extension for another CUDA than its framework's is a clash" {
  make_torch 2.5.1+cu124 12.4
  user serving libcudart.so.13 libtorch.so
  answers "clash null null true" --driver 580 --gpu 8.0
  assert_output_has "serving 1.0 is built for CUDA 13, and PyTorch 2.5.1 for 12"
}

@test "a package or its console script can be named, and brings what it depends on" {
  user speech libcublas.so.11
  user unrelated libcublas.so.13
  package front_end-2.0
  echo "Requires-Dist: speech>=1" >"$SITE/front_end-2.0.dist-info/METADATA"
  printf '[console_scripts]\ntranscribe = front_end:main\n' >"$SITE/front_end-2.0.dist-info/entry_points.txt"
  install /dev/stdin "$VIRTUAL_ENV/bin/transcribe" <<<"#!$VIRTUAL_ENV/bin/python"
  for word in speech Front_End transcribe; do
    answers "fits 11.8 null true" "$word" --driver 580 --gpu 8.0
  done
  VIRTUAL_ENV='' answers "fits 11.8 null true" "$T/venv/bin/transcribe" --driver 580 --gpu 8.0
  run cudaenv match transcribe .
  assert_status 2
  assert_output_has "once for each"
}
