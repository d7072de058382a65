#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# Real compat libraries over a real driver. Whether a test applies is found out by hand, without cudaenv.

load ../support/sandbox
load ../support/real
load ../support/gpu

setup_file() {
  cc -std=gnu17 -o "$BATS_FILE_TMPDIR/new_ptx" "$BATS_TEST_DIRNAME/new_ptx.c" -ldl
  unpack_compat "$BATS_FILE_TMPDIR/unpacked"
}

setup() {
  enter_gpu_sandbox
  PROGRAM=$BATS_FILE_TMPDIR/new_ptx
  KERNEL_DRIVER=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1)
  cudaenv add "$NEW_CUDA" --name new
  printf 'new\ncudnn none\n' >.cudaversion
}

need_new_compat() {
  local alone lifted
  alone=$(with_first "$NEW_CUDA/lib" "$PROGRAM") || true
  [[ $alone == *"error 222" ]] || skip "driver $KERNEL_DRIVER does not give error 222 for CUDA 13.2's PTX: ${alone##*$'\n'}"
  lifted=$(with_first "$NEW_COMPAT:$NEW_CUDA/lib" "$PROGRAM") ||
    [[ $lifted != *"cuInit: error 80"[34] ]] || skip "the library of CUDA 13.2 is not for driver $KERNEL_DRIVER or this GPU"
  cudaenv add "$NEW_COMPAT" --name newer
  cudaenv list # says why, if a test fails because the library is not used
}

need_old_compat() {
  ((${KERNEL_DRIVER%%.*} >= 580)) || skip "driver $KERNEL_DRIVER is older than CUDA 13"
  run with_first "$OLD_COMPAT:$NEW_CUDA/lib" "$PROGRAM"
  assert_output_has "cuInit: error 803"
  cudaenv add "$OLD_COMPAT" --name older
}

# Prints the ids of doctor's errors and warnings, in the selection that the arguments of `exec` name.
# The packed 13.2 is only a runtime, so doctor rightly sees the machine's math libraries behind it.
alarms() {
  cudaenv exec "$@" -- cudaenv doctor --json | answer '*(f["id"] for f in it["findings"] if f["severity"] != "note"
    and f["id"] != "library-from-other-toolkit")'
}

@test "PTX of CUDA 13.2 computes rightly under the fit, and fails with 222 under compat off" {
  need_new_compat
  run cudaenv exec -- "$PROGRAM"
  assert_status 0
  assert_output_has "runtime 13020, libcuda 13020" right
  echo 'compat off' >>.cudaversion
  run cudaenv exec -- "$PROGRAM"
  assert_status 1
  assert_output_has "runtime 13020" "cuModuleLoadData: error 222"
}

@test "verify names the kernel driver and the compat library apart" {
  need_new_compat
  run cudaenv verify --require-gpu
  assert_status 0
  assert_output_has "driver $KERNEL_DRIVER, compat library 595.45.04 for CUDA 13.2"
  assert_equal "$(cudaenv verify --json | answer 'it["kernel_driver"], it["compat"]["release"], it["compat"]["fitted"]')" \
    "$KERNEL_DRIVER 595.45.04 True"
  assert_equal "$(cudaenv verify --with compat=off --json | answer 'it["verdict"], it["driver"], it["compat"]')" \
    "passed $KERNEL_DRIVER None"
}

@test "doctor raises no alarm under the fit, and under compat off names only the PTX" {
  need_new_compat
  run cudaenv exec -- cudaenv doctor
  assert_output_has "$KERNEL_DRIVER, for CUDA up to" "595.45.04, for CUDA up to 13.2" && assert_status 0
  assert_equal "$(alarms)" ''
  assert_equal "$(alarms --with compat=off)" driver-no-jit
}

@test "a library that is older than the driver is left out, verify passes, and doctor raises no alarm" {
  need_old_compat
  for toolkit in new machine; do
    run cudaenv exec "$toolkit" --cudnn none -- printenv LD_LIBRARY_PATH
    assert_status 0
    assert_output_lacks "$OLD_COMPAT"
    assert_equal "$(cudaenv verify "$toolkit" --cudnn none --json | answer 'it["verdict"], it["driver"], it["compat"]')" \
      "passed $KERNEL_DRIVER None"
  done
  run cudaenv exec machine -- cudaenv doctor
  assert_output_has "No problems found."
}

@test "that library is named by verify and doctor when the user puts it on the path" {
  need_old_compat
  run with_first "$OLD_COMPAT" cudaenv verify machine
  assert_status 3
  assert_output_has "error 803" "it is a compat library"
  assert_equal "$(with_first "$OLD_COMPAT" alarms machine)" driver-compat
}
