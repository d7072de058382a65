#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# The `install --with compat` that verify, list, match and doctor print is run, and the trouble is then gone.

load ../support/sandbox
load ../support/installs
load ../support/doctor
load ../support/fit
load ../support/cures

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-13.2
  full_toolkit "$CUDA" 13.2.51
  add_library "$CUDA" 13.2.51 nvrtc
  cudaenv scan 2>/dev/null
}

# publish_compat: the mirror gets CUDA 13.2 with its compat library, which drives the node's GPU.
publish_compat() {
  mirror_toolkit 13.2.0 13.2.51
  working_compat "$T/package/compat" 13.2
  fake_versioned "$T/package/compat" libnvidia-ptxjitcompiler.so.1 595.45.04
  mirror_add cuda 13.2.0 cuda_compat 595.45.04 "$T/package" 13.2
}

# Runs the fix of the last `finds` in this shell, with consent to the download.
consent_to_fix() {
  FIX=${FIX/ && /" --yes && "}
  fix_cures "$@"
}

@test "verify's cure for a driver that cannot run the toolkit" {
  node 535.104.05 12.2
  publish_compat
  run cudaenv verify 13.2
  assert_output_has "driver 535.104.05 is too old for CUDA 13.2"
  run_printed_command
  assert_status 0
  cudaenv verify 13.2 --require-gpu
}

@test "verify's cure for error 222, where the pin forbids the library too" {
  node 580.95.05 13.0 "NVIDIA Next,9.9"
  publish_compat
  printf '13.2\ncompat off\n' >.cudaversion
  run cudaenv verify
  assert_output_has "too old to compile PTX" "remove 'compat off' from $PWD/.cudaversion and run"
  sed -i '/compat off/d' .cudaversion
  run_printed_command
  assert_status 0
  cudaenv verify --require-gpu
}

@test "list's cure" {
  node 580.95.05 13.0
  publish_compat
  run cudaenv list
  assert_output_has "runs without PTX JIT"
  run_printed_command
  assert_equal "$(cudaenv list --json | jq -r '.toolkits[0].status')" runs
}

@test "match's cure, where the source has only a later library" {
  node 535.104.05 12.2
  publish_compat
  mirror_toolkit 13.0.2 13.0.96
  run cudaenv match torch==2.9.0+cu130
  assert_status 1
  run_printed_command
  assert_status 0
  eval "$(cudaenv match torch==2.9.0+cu130 --json | jq -r .next)"
  cudaenv verify --require-gpu
}

@test "doctor's cure, in a shell that follows a pin" {
  node 580.95.05 13.0
  publish_compat
  echo 13.2 >.cudaversion
  eval "$(cudaenv env)"
  examine
  finds driver-no-jit warning "fix: cudaenv install 13.2 --with compat && eval"
  consent_to_fix
}

@test "doctor's cure for a framework, with nothing selected" {
  node 535.104.05 12.2
  publish_compat
  mirror_toolkit 13.0.2 13.0.96
  make_venv
  make_torch 2.9.0 13.0
  examine --python "$VIRTUAL_ENV"
  finds driver-too-old error "fix: cudaenv install 13.0 --with compat && cudaenv use 13.0"
  consent_to_fix --python "$VIRTUAL_ENV"
}
