#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# A project's wheels are too new for the driver. Each printed cure fetches a compat library, and never a toolkit.

load ../support/sandbox
load ../support/installs
load ../support/doctor
load ../support/projects
load ../support/fit
load ../support/cures

setup() {
  enter_sandbox
  unset CUDAENV_VERIFY
  mkdir .git
  write_uv_lock 12.9.79
  make_wheels .venv 12.9.79
  program .venv/bin/python
}

# old_node DRIVER CUDA: with a compat library for it on the mirror.
old_node() {
  node "$1" "$2"
  mirror_compat 12.6.3 560.35.05 470,535,550
  mirror_compat 12.9.1 575.57.08 535,550,570
}

# pin_wheels: as on a machine whose driver was new enough.
pin_wheels() {
  cudaenv sync --yes
  assert_equal "$(pin)" wheels
  eval "$(cudaenv env)"
}

# fix_serves_driver CUDA: pastes the fix, which gives this shell the compat library of that CUDA.
fix_serves_driver() {
  paste_commands "${FIX/cudaenv sync/cudaenv sync --yes}"
  tell_fake "$ROOT/compat/compat-$1"-*/libcuda.so.1 "cuda=$1" "gpu=$GPU"
  examine
  is_healthy
  assert_equal "$(jq -c '[.compat.fitted, .compat.cuda]' <<<"$REPORT")" "[true,\"$1\"]"
}

@test "without a pin, sync is the fix" {
  old_node 470.256.02 11.4
  examine
  finds driver-too-old error "fix: cudaenv sync && eval"
  fix_serves_driver 12.6
}

@test "without a pin, a driver that only lacks PTX gets its library after sync" {
  old_node 535.104.05 12.2
  examine
  finds driver-no-jit note "cudaenv sync && cudaenv install --with compat && eval"
  fix_serves_driver 12.9
}

@test "under the pin 'wheels', doctor and verify install beside the wheels" {
  pin_wheels
  old_node 470.256.02 11.4
  run cudaenv verify
  assert_output_has "run 'cudaenv install wheels --with compat'"
  examine
  finds driver-too-old error "fix: cudaenv install wheels --with compat && eval"
  fix_serves_driver 12.6
}

@test "wheels that only lack PTX get one note, and are not taken for a toolkit that could build it" {
  pin_wheels
  node 535.104.05 12.2 "NVIDIA GeForce RTX 4090,8.9"
  examine
  is_healthy
  assert_equal "$(jq -c '[.findings[].id | select(startswith("driver"))]' <<<"$REPORT")" '["driver-no-jit"]'
}

@test "under an older toolkit, that toolkit is kept" {
  full_toolkit "$SYS/usr/local/cuda-11.4" 11.4.148
  echo 11.4 >.cudaversion
  export VIRTUAL_ENV=$PWD/.venv
  eval "$(cudaenv env)"
  old_node 470.256.02 11.4
  examine
  finds driver-too-old error "fix: cudaenv install 11.4 --with compat && eval"
  fix_serves_driver 12.6
}

@test "a mirror without an index is complained of once, and the other source is asked for no toolkit" {
  pin_wheels
  node 535.104.05 12.2
  run cudaenv install --with compat --from nvidia --yes
  assert_status 1
  assert_equal "$(grep -c 'cuda/redist/ lists no releases' <<<"$output")" 1
  assert_output_has "'cudaenv install wheels --with compat --from conda'"
}
