#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# doctor and match on real toolkits and wheels. Where Python can tell, it is asked whether doctor was right.

load ../support/sandbox
load ../support/fakes
load ../support/real
load ../support/doctor

setup() {
  enter_sandbox
}

activate_torch() {
  VIRTUAL_ENV=$(real_venv torch-cu124 torch==2.5.1)
  export VIRTUAL_ENV PATH=$VIRTUAL_ENV/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}

activate_tensorflow() {
  VIRTUAL_ENV=$(real_venv tensorflow-2.13 tensorflow==2.13.1)
  export VIRTUAL_ENV PATH=$VIRTUAL_ENV/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}

# select_real VERSION [OPTION...]
select_real() {
  cudaenv add "$(real_toolkit "$1")" --name "real-$1" >/dev/null 2>&1
  eval "$(cudaenv env "real-$1" "${@:2}")"
}

@test "no real toolkit is taken for damaged or mixed" {
  for version in 9.2 10.2 11.2 11.8 12.1 12.4 12.9 13; do
    select_real "$version"
    examine
    # Those with nvcc were fetched without their math libraries, which is one of the known faults.
    assert_equal "$(jq -r '[.findings[] | select(.id != "no-gpu" and .id != "toolkit-partial")]' <<<"$REPORT")" "[]"
    [[ $(jq -r .cuda <<<"$REPORT") == "$version"* ]]
  done
}

@test "conda's nvcc has no cusolverDn.h" {
  PATH=$(real_toolkit 12.4)/bin:$PATH examine
  finds toolkit-partial warning "can run, cannot build" cusolverDn.h
}

@test "PyTorch with its wheels alone is healthy, and loads the files that doctor says" {
  activate_torch
  examine
  is_healthy
  python -W ignore -c 'import torch; print(open("/proc/self/maps").read())' >maps
  for library in cudart.so.12 cublas.so.12 cusparse.so.12 nvJitLink.so.12 cudnn.so.9; do
    grep -qF "$(jq -re --arg name "lib$library" '.libraries[] | select(.soname == $name) | .path' <<<"$REPORT")" maps
  done
  run cudaenv match
  assert_output_has "12.4" "needs no toolkit"
}

@test "PyTorch under CUDA 12.1's libnvJitLink fails as doctor says, and the fix cures it" {
  activate_torch
  LD_LIBRARY_PATH=$(real_toolkit 12.1)/targets/$HOSTTYPE-linux/lib
  export LD_LIBRARY_PATH
  run python -c 'import torch'
  assert_output_has "undefined symbol: __nvJitLink"
  examine
  finds symbol-missing error libnvJitLink.so.12 libcusparse.so.12
  eval "$FIX"
  python -W ignore -c 'import torch'
  examine
  assert_status 0
}

@test "PyTorch has no error under a selection, and a mixed cuDNN under a plain export" {
  activate_torch
  LD_LIBRARY_PATH=$(real_toolkit 12.9)/lib examine
  finds cudnn-mixed error libcudnn_graph.so.9.10
  for version in 12.1 12.9 11.8; do
    select_real "$version"
    examine
    assert_status 0
  done
}

@test "PyTorch's real list of targets is read" {
  activate_torch
  make_driver 570.86.10 12.8 "gpu=RTX 5090,12.0"
  examine
  finds gpu-too-new error "5.0 6.0 7.0 7.5 8.0 8.6 9.0"
}

@test "TensorFlow 2.13 lacks its libraries, then has too old a cuDNN, then is healthy" {
  activate_tensorflow
  examine
  finds library-missing error libcudart.so.11.0 libcudnn.so.8 "cudaenv install 11.8 --cudnn 8.6"
  select_real 11.2
  examine
  finds cudnn-too-old error "needs cuDNN 8.6" 8.1.0
  select_real 11.8
  examine
  is_healthy
  run cudaenv match --json
  assert_equal "$(jq -r '"\(.cuda) \(.cudnn)"' <<<"$output")" "11.8 8.9"
}

@test "a running Python with PyTorch is healthy" {
  activate_torch
  mkfifo ready
  python -W ignore -c 'import os, time, torch; print(os.getpid(), flush=True); time.sleep(60)' >ready 3>&- &
  read -r pid <ready
  mkdir "$SYS/proc" && ln -s "/proc/$pid" "$SYS/proc"
  examine --pid "$pid"
  kill "$pid"
  is_healthy
  assert_equal "$(jq -r '.frameworks[0].name, (.libraries[] | select(.soname == "libcudnn.so.9") | .via)' <<<"$REPORT")" $'torch\nmapped'
}
