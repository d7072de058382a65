#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # a script for another shell is quoted, and each test has its own environment
# verify over an old driver: what it says of the compat library, and the cures that it gives.

bats_require_minimum_version 1.5.0
load ../support/sandbox
load ../support/fakes
load ../support/fit
load ../support/cures

# The driver has to compile NVRTC's PTX for a GPU that NVRTC does not know.
NEW_GPU="NVIDIA Next,9.9"

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-13.2
  make_toolkit "$CUDA" 13.2.51
  add_library "$CUDA" 13.2.51 nvrtc
  cudaenv scan 2>/dev/null
  echo 13.2 >.cudaversion
}

# verdict_is VERDICT STATUS TEXT...: judges `cudaenv verify`.
verdict_is() {
  run cudaenv verify
  assert_output_has $'\n'"$1: " "${@:3}" && assert_status "$2"
}

# switch ARGUMENT...: `cudaenv use` with its check, in a shell of its own.
switch() {
  CUDAENV_VERIFY=on run bash -c 'eval "$(cudaenv init bash)"; cudaenv use "$@"' - "$@"
}

@test "the kernel driver and the fitted compat library are reported apart" {
  node 535.104.05 12.2
  add_compat 13.2
  verdict_is passed 0 "driver 535.104.05, compat library 595.45.04 for CUDA 13.2"
  assert_equal "$(cudaenv verify --json | jq -c '[.driver, .kernel_driver, .compat, .stages[-1].status]')" \
    '["595.45.04","535.104.05",{"name":"for-13.2","release":"595.45.04","cuda":"13.2","root":"'"$COMPAT"'","fitted":true},"ok"]'
}

@test "a library that is older than the driver is left out" {
  node 580.95.05 13.0
  add_compat 12.9 cuInit=803
  verdict_is passed 0 "driver 580.95.05"
  assert_equal "$(cudaenv verify --json | jq -c '[.driver, .kernel_driver, .compat]')" '["580.95.05","580.95.05",null]'
}

@test "a library on the user's own path is named, whatever its folder is called" {
  node 535.104.05 12.2
  working_compat "$T/mine" 13.2
  assert_equal "$(LD_LIBRARY_PATH=$T/mine cudaenv verify --json | jq -c '[.verdict, .compat.name, .compat.fitted]')" \
    '["passed",null,false]'
  node 580.95.05 13.0
  add_compat 12.9 cuInit=803
  LD_LIBRARY_PATH=$COMPAT verdict_is unrunnable 3 "error 803" "it is a compat library: take its folder out"
  verdict_is passed 0
}

@test "where no library can help it says why, and the older CUDA that match names passes" {
  make_toolkit "$SYS/usr/local/cuda-12.3" 12.3.101
  node 545.23.08 12.3 "NVIDIA GeForce RTX 3090,8.6"
  verdict_is unrunnable 3 "NVIDIA allows no compat library on the NVIDIA GeForce RTX 3090" "'cudaenv match'"
  assert_output_lacks "--with compat"
  node 545.23.08 12.3
  verdict_is unrunnable 3 "no compat library for CUDA 13.2 is known to run on driver 545" "'cudaenv match'"
  cudaenv verify "$(cudaenv match --json | jq -r .cuda)" --require-gpu
}

@test "a library that lets it run and cannot compile its PTX is told apart" {
  node 550.54.14 12.4 "$NEW_GPU"
  add_compat 13.1
  verdict_is unrunnable 3 "driver 550.54.14 with compat library 590.48.01 is too old to compile PTX" \
    "no compat library for CUDA 13.2 is known to run on driver 550"
}

@test "each setting that keeps an installed library out is named, and undoing it cures error 222" {
  node 580.95.05 13.0 "$NEW_GPU"
  add_compat 13.2
  for line in "compat off" "libs off" "compat 13.1"; do
    printf '13.2\n%s\n' "$line" >.cudaversion
    verdict_is unrunnable 3 "too old to compile PTX" "to use a compat library, remove '$line' from $PWD/.cudaversion; or"
    sed -i "/$line/d" .cudaversion
    verdict_is passed 0
  done

  export CUDAENV_COMPAT=off
  verdict_is unrunnable 3 "to use a compat library, run 'unset CUDAENV_COMPAT'; or"
  unset CUDAENV_COMPAT
  run cudaenv verify --with compat=off
  assert_output_has "leave out --with compat=off"

  echo 'compat = "off"' >"$ROOT/config.toml"
  verdict_is unrunnable 3 "set compat = \"auto\" in $ROOT/config.toml"
  echo 'compat = "auto"' >"$ROOT/config.toml"
  verdict_is passed 0
}

@test "--all obeys compat off in the pin and in the configuration" {
  node 535.104.05 12.2
  add_compat 13.2
  cudaenv verify --all --require-gpu
  echo 'compat = "off"' >"$ROOT/config.toml"
  run -3 cudaenv verify --all
  rm "$ROOT/config.toml"
  echo 'compat off' >>.cudaversion
  run -3 cudaenv verify --all
}

@test "a fitted library that does not start is blamed, and compat off cures that" {
  node 580.95.05 13.0
  local -A causes=([803]="does not run on the kernel module 580.95.05" [804]="is not allowed on a GPU" [999]="does not work here")
  add_compat 13.2
  for code in "${!causes[@]}"; do
    working_compat "$COMPAT" 13.2 "cuInit=$code"
    echo 13.2 >.cudaversion
    verdict_is unrunnable 3 "the compat library for-13.2 (595.45.04) ${causes[$code]}" "fix: put 'compat off' in the pin"
    assert_output_lacks "cudaenv match"
    echo 'compat off' >>.cudaversion
    verdict_is passed 0
  done
  echo 13.2 >.cudaversion
  node 535.104.05 12.2
  verdict_is unrunnable 3 "the driver alone cannot run this CUDA" "'cudaenv match'"
}

@test "error 221 names the file that the library's folder lacks" {
  node 580.95.05 13.0 "$NEW_GPU"
  add_compat 13.2 "jit=$T/lifts-13.2/libnvidia-ptxjitcompiler.so.1"
  verdict_is unrunnable 3 "lacks its PTX compiler" "put the libnvidia-ptxjitcompiler.so.1 of 595.45.04 into $COMPAT"
  fake_versioned "$COMPAT" libnvidia-ptxjitcompiler.so.1 595.45.04
  verdict_is passed 0
}

@test "a switch agrees with verify, and its verdict lapses with the library in use" {
  node 535.104.05 12.2
  switch 13.2
  assert_output_has "unrunnable: " "run 'cudaenv install 13.2 --with compat'"
  add_compat 13.2
  switch 13.2
  assert_output_has "compat library 595.45.04" "passed: "
  switch 13.2
  assert_output_has " ago on "
  switch 13.2 --with compat=off
  assert_output_has "unrunnable: "
  switch 13.2 --libs off
  assert_output_has "unrunnable: "
  working_compat "$COMPAT" 13.2 cuInit=803
  switch 13.2
  assert_output_has "error 803"
}

@test "--full builds with the fitted gcc, and a verdict is kept for one compiler only" {
  node 595.45.04 13.2
  accept_gcc "$CUDA" 13
  mkdir -p "$SYS/usr/bin"
  # This g++ builds a program that succeeds.
  printf '#!/bin/sh\ncp /bin/true "$3"\n' | tee "$SYS/usr/bin/gcc-12" >"$SYS/usr/bin/g++-12"
  chmod +x "$SYS"/usr/bin/g*-12
  usual_gcc 14
  run cudaenv verify --full --require-gpu
  assert_output_has "built and ran a program (with gcc 12)"
  switch 13.2
  assert_output_has " ago on "
  rm "$SYS"/usr/bin/g*-12
  switch 13.2
  assert_output_has "passed: "
  run -3 cudaenv verify --full
  assert_output_has "nvcc cannot build" "run 'cudaenv install 13.2 --with gcc'"
}
