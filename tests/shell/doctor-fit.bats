#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# doctor on what a switch fits to the host: the compat library, the gcc and the math header.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/fit
load ../support/cures

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-13.0
  full_toolkit "$CUDA" 13.0.96
  cudaenv scan 2>/dev/null
}

# follow PIN: this shell gets the pin's selection, as a script does.
follow() {
  printf '%s\n' "$@" >.cudaversion
  eval "$(cudaenv env)"
}

# default_gcc MAJOR: for doctor and for a switch alike. The toolkit takes 13.
default_gcc() {
  accept_gcc "$CUDA" 13
  fake_gcc "$T/gcc" "$1"
  PATH=$T/gcc:$PATH
}

@test "healthy: a fitted compat folder of any name, which the head shows apart from the driver" {
  node 550.54.14 12.4
  add_compat 13.0
  follow 13.0
  examine
  assert_equal "$(jq -c '[.findings, .driver, .compat.release, .compat.fitted]' <<<"$REPORT")" '[[],"550.54.14","580.95.05",true]'
  run cudaenv doctor
  assert_output_has "550.54.14, for CUDA up to 12.4" "580.95.05, for CUDA up to 13.0, in $COMPAT"
}

@test "healthy: a registered library that is older than the driver, until the user puts it on the path" {
  node 580.95.05 13.0
  add_compat 12.9
  follow 13.0
  examine
  assert_equal "$(jq -c '[.findings, .compat]' <<<"$REPORT")" '[[],null]'
  LD_LIBRARY_PATH=$COMPAT:$LD_LIBRARY_PATH
  examine
  finds driver-compat error "older than the driver" "error 803" "fix: export LD_LIBRARY_PATH="
  fix_cures
}

@test "a library of the user's own is judged by its note" {
  node 535.104.05 12.2
  working_compat "$T/mine" 13.2
  export LD_LIBRARY_PATH=$T/mine
  CUDA_HOME=$CUDA examine
  finds driver-compat note
  is_healthy
  node 550.54.14 12.4
  examine
  finds driver-compat error "does not run on driver 550" "error 803"
  fix_cures
}

@test "after a driver update the shell is told to switch again" {
  node 550.54.14 12.4
  add_compat 13.0
  follow 13.0
  node 590.48.01 13.1
  examine
  finds driver-compat error "error 803" "switch again" "cudaenv env"
  eval "$FIX"
  examine
  is_healthy
  [[ $LD_LIBRARY_PATH != *"$COMPAT"* ]]
}

@test "a fitted library on a GeForce that the driver's files do not name is turned off" {
  node 550.54.14 12.4 "NVIDIA GeForce RTX 4090,8.9"
  make_node "$SYS" 550.54.14
  add_compat 13.0
  follow 13.0
  examine
  finds driver-compat error "error 804" "compat=off"
  eval "$(cudaenv init bash)"
  eval "$FIX"
  examine
  assert_equal "$(jq -c '[.findings[].id]' <<<"$REPORT")" '["driver-too-old"]'
}

@test "an installed library that this shell lacks is put there by a switch" {
  node 550.54.14 12.4
  add_compat 13.0
  on_path "$CUDA"
  examine
  finds driver-too-old error "the compat library for-13.0 would help" "fix: cudaenv use 13.0"
  fix_cures
}

@test "a framework gets the library through the toolkit that is selected" {
  node 550.54.14 12.4
  full_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_venv
  make_torch 2.9.0 13.0
  follow 12.4
  add_compat 13.0
  examine --python "$VIRTUAL_ENV"
  finds driver-too-old error "PyTorch" "cudaenv env"
  eval "$FIX"
  examine --python "$VIRTUAL_ENV"
  assert_equal "$(jq -c '[.findings[].id | select(startswith("driver"))]' <<<"$REPORT")" '[]'
}

@test "where a library cannot help, or is turned off, it says so and offers an older toolkit" {
  full_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  node 550.54.14 12.4
  add_compat 13.0
  follow 13.0 "compat off"
  examine
  finds driver-too-old error "remove 'compat off' from $PWD/.cudaversion" "fix: cudaenv use 12.4"
  node 550.54.14 12.4 "NVIDIA GeForce RTX 4090,8.9"
  follow 13.0
  examine
  finds driver-too-old error "NVIDIA allows no compat library on the NVIDIA GeForce RTX 4090" "fix: cudaenv use 12.4"
  fix_cures
}

@test "a gcc behind a wrapper script is cured by the one that a switch finds" {
  default_gcc 14
  fake_gcc "$T/gcc" 12 -12
  on_path "$CUDA"
  examine
  finds compiler-too-new error "the default is GCC 14" "gives nvcc $T/gcc/gcc-12" "fix: cudaenv use 13.0"
  version=$(jq .cuda <<<"$REPORT")
  fix_cures
  [[ -e $CUDA_HOME/bin/nvcc.real ]]
  assert_equal "$(jq -c '[.cuda, .findings[].id]' <<<"$REPORT")" "[$version,\"no-gpu\"]"
}

@test "a shell that was switched before a fitting gcc came, or after it went, is not healthy" {
  export MAMBA_EXE=/bin/true
  default_gcc 14
  follow 13.0
  examine
  finds compiler-too-new error "fix: cudaenv install 13.0 --with gcc && "
  fake_gcc "$T/gcc" 12 -12
  examine
  finds compiler-too-new error "fix: eval"
  eval "$FIX"
  examine
  is_healthy
  rm "$T"/gcc/*-12
  examine
  finds compiler-too-new error "--with gcc"
}

@test "with no conda tool, no fix or hint has an install that cannot work" {
  local advice="once micromamba, mamba or conda is installed, or install your distribution's g++"
  unset MAMBA_EXE
  default_gcc 14
  follow 13.0
  examine
  finds compiler-too-new error "fix: # " "$advice-13"
  run cudaenv current
  assert_output_has "$advice-13"
  echo 'gcc 12' >>.cudaversion
  examine
  finds selection-unmet error "fix: # " "$advice-12"
  fake_gcc "$T/gcc" 12 -12
  examine
  finds compiler-too-new error
  fix_cures
}

@test "gcc none leaves nvcc the default, and doctor says why" {
  default_gcc 14
  fake_gcc "$T/gcc" 12 -12
  follow 13.0 "gcc none"
  examine
  finds compiler-too-new error "$PWD/.cudaversion says 'gcc none'"
  fix_cures
}

@test "a pinned gcc that is missing or too new is one finding" {
  export MAMBA_EXE=/bin/true
  default_gcc 14
  fake_gcc "$T/gcc" 12 -12
  follow 13.0
  printf '13.0\ngcc 11\n' >.cudaversion
  examine
  finds selection-unmet error "gcc 11 is not installed" "fix: cudaenv install 13.0 --with gcc=11"
  assert_equal "$(jq -c '[.findings[].id]' <<<"$REPORT")" '["selection-unmet","no-gpu"]'
  printf '13.0\ngcc 14\n' >.cudaversion
  examine
  finds selection-unmet error "takes gcc up to 13, not gcc 14"
  fix_cures
}

@test "a clash with glibc is cured by the corrected header of a switch" {
  mkdir "$CUDA/include/crt"
  echo 'extern __device_builtin__ double rsqrt(double x);' >"$CUDA/include/crt/math_functions.h"
  on_path "$CUDA"
  with_glibc 41
  examine
  is_healthy
  with_glibc 42
  examine
  finds glibc-too-new error "CUDA 13.0 clash with glibc 2.42" "fix: cudaenv use 13.0"
  fix_cures
}
