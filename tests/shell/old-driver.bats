#!/usr/bin/env bats
# What list and match say of a driver that is too old, and of the compat libraries and gccs that are registered.

load ../support/sandbox
load ../support/fakes
load ../support/fit
load ../support/cures

setup() {
  enter_sandbox
  make_toolkit "$SYS/usr/local/cuda-13.0" 13.0.96
  cudaenv scan 2>/dev/null
}

# listed FILTER: of `list --json`.
listed() {
  cudaenv list --json | jq -c "$1"
}

@test "list says whether a toolkit that is too new can be cured, and counts a library that cures it" {
  node 550.54.14 12.4
  run cudaenv list
  assert_output_has "needs driver 580" "a compat library would run CUDA 13.0 on this driver: run 'cudaenv install 13.0 --with compat'"
  assert_equal "$(listed '.toolkits[0].compat | [.outcome, .command]')" '["curable","cudaenv install 13.0 --with compat"]'
  add_compat 13.0
  assert_equal "$(listed '.toolkits[0] | [.status, .compat.outcome, .compat.name]')" '["runs","in_use","for-13.0"]'
  node 550.54.14 12.4 "NVIDIA GeForce RTX 4090,8.9"
  run cudaenv list
  assert_output_has "needs driver 580" "NVIDIA allows no compat library on the NVIDIA GeForce RTX 4090"
  node 580.95.05 13.0
  assert_equal "$(listed '.toolkits[0] | [.status, .compat]')" '["runs",null]'
}

@test "list says of each compat library whether this node would use it" {
  node 565.57.01 12.7
  for cuda in 12.9 13.0 13.2; do add_compat "$cuda"; done
  reasons='[.components[] | select(.kind == "compat") | .reason]'
  assert_equal "$(listed "$reasons")" '["for-13.0 goes before it",null,"it does not run on driver 565"]'
  echo 13.0 >.cudaversion
  assert_equal "$(listed '.components[] | select(.active) | [.name, .version, .release, .usable]')" '["for-13.0","13.0.0","580.95.05",true]'
  run cudaenv list
  assert_output_has "* for-13.0" "used where needed" "it does not run on driver 565"
  echo 'compat off' >>.cudaversion
  run cudaenv list
  assert_output_has "'compat off' in $PWD/.cudaversion keeps it out" "remove 'compat off' from $PWD/.cudaversion"
  echo 13.0 >.cudaversion
  node 580.178.04 13.0
  rm "$T/lifts-13.0"/*
  assert_equal "$(listed "$reasons")" '["driver 580.178.04 is new enough","it cannot be read here",null]'
  assert_equal "$(listed '[.components[].active] | any')" false
}

@test "list shows a registered gcc, marks it when nvcc gets it, and survives a pinned one that is missing" {
  accept_gcc "$SYS/usr/local/cuda-13.0" 13
  fake_gcc "$T/gcc-12/bin" 12
  mkdir -p "$T/gcc-12/lib/gcc/$HOSTTYPE-linux-gnu/12.4.0"
  cudaenv add "$T/gcc-12" --name twelve
  assert_equal "$(listed '.components[] | [.kind, .version, .active]')" '["gcc","12.4.0",false]'
  usual_gcc 14
  echo 13.0 >.cudaversion
  run cudaenv list
  assert_output_has "* twelve  12.4.0"
  echo 'gcc 11' >>.cudaversion
  run cudaenv list
  assert_status 0
  assert_output_has "gcc 11 is not installed" "* 13.0" "  twelve"
}

@test "match offers a compat library for a clash with the driver, and counts one that is installed" {
  node 550.54.14 12.4
  run cudaenv match torch==2.9.0+cu130
  assert_status 1
  assert_output_has "needs driver 580" "run 'cudaenv install 13.0 --with compat'" "suits this machine: pip"
  add_compat 13.0
  run cudaenv match torch==2.9.0+cu130
  assert_status 0
  assert_output_has "runs CUDA 13.0 through the compat library for-13.0" "Next: cudaenv local 13.0"
  assert_equal "$(cudaenv match torch==2.9.0+cu130 --json | jq -r .compat.outcome)" in_use
  cudaenv local 13.0
  cudaenv verify --require-gpu
  echo 'compat off' >>.cudaversion
  run cudaenv match torch==2.9.0+cu130
  assert_status 1
  assert_output_has "remove 'compat off'"
}

@test "match judges an assumed driver and GPU" {
  run cudaenv match torch==2.9.0+cu130 --driver 550 --gpu A100
  assert_output_has "--with compat"
  assert_output_lacks GeForce
  run cudaenv match torch==2.9.0+cu130 --driver 550 --gpu 8.9
  assert_output_has "--with compat" "not on a GeForce"
  run cudaenv match torch==2.9.0+cu130 --driver 550 --gpu 4090
  assert_output_has "NVIDIA allows no compat library on the GeForce 4090" "suits this machine: pip"
  run cudaenv match torch==2.9.0+cu130 --driver 545 --gpu A100
  assert_output_has "no compat library for CUDA 13.0 is known to run on driver 545"
}

@test "with no framework, match answers for the driver alone, and mentions what a library adds" {
  node 550.54.14 12.4
  run cudaenv match
  assert_output_has "CUDA   12.4" "a compat library would run CUDA 13.1"
  add_compat 13.0
  run cudaenv match
  assert_output_has "CUDA   12.4" "runs CUDA 13.0 through the compat library for-13.0"
  node 550.54.14 12.4 "NVIDIA GeForce RTX 4090,8.9"
  run cudaenv match
  assert_output_lacks compat
}
