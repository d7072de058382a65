#!/usr/bin/env bats
# A Jetson, made of its files and a mocked uname.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/mirror

setup() {
  enter_sandbox
}

# make_jetson RELEASE CHIP MODULE_VERSION
make_jetson() {
  mkdir -p "$SYS"/{etc,proc/device-tree,proc/driver/nvidia}
  echo "# R$1 (release), REVISION: 4.1, GCID: 1, BOARD: generic, EABI: aarch64" >"$SYS/etc/nv_tegra_release"
  printf 'nvidia,p3701-0000\0nvidia,tegra%s\0' "$2" >"$SYS/proc/device-tree/compatible"
  echo "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  $3  Release Build" >"$SYS/proc/driver/nvidia/version"
}

# on_arm COMMAND...: runs it with a uname that says aarch64.
on_arm() {
  [[ -e $T/arm.so ]] || library "$T/arm.so" '#include <string.h>
    #include <sys/utsname.h>
    int uname(struct utsname *name) { memset(name, 0, sizeof *name); strcpy(name->machine, "aarch64"); return 0; }'
  LD_PRELOAD=$T/arm.so ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 CUDAENV_MIRROR=file://$T/mirror run "$@"
}

@test "builds for Arm servers go to Thor from CUDA 13.0, to Orin from 13.2, and to no Jetson before" {
  export PLATFORM=linux-sbsa
  mirror_toolkit 12.3.2 12.3.101
  mirror_toolkit 13.0.2 13.0.96
  mirror_toolkit 13.2.0 13.2.51
  make_jetson 39 234 595.78
  for release in 12.3 13.0; do
    on_arm cudaenv install "$release" --yes
    assert_status 1
    assert_output_has "holds no toolkit for linux-aarch64" JetPack
  done
  on_arm cudaenv install 13.2 --yes
  assert_status 0
  make_jetson 39 264 595.78
  on_arm cudaenv install 13.0 --yes
  assert_status 0
  rm "$SYS/etc/nv_tegra_release"
  on_arm cudaenv install 12.3 --yes
  assert_status 0
}

@test "nor does it get such a cuDNN, or conda's packages" {
  make_jetson 36 234 540.4.0
  make_toolkit "$SYS/usr/local/cuda-12.2" 12.2.140
  PLATFORM=linux-sbsa mirror_cudnn 8.9.7 12.2
  PLATFORM=linux-aarch64 mirror_cudnn 8.9.5 12.2
  on_arm cudaenv install 12.2 --cudnn 8 --yes
  assert_status 0
  assert_output_has "cuDNN 8.9.5"
  on_arm cudaenv install 12.4 --from conda --yes
  assert_status 1
  assert_output_has "built for Arm servers"
}

@test "the module of JetPack 5 or 6 is not taken for a desktop driver, and that of JetPack 7 is" {
  full_toolkit "$SYS/usr/local/cuda-11.4" 11.4.148
  on_path "$SYS/usr/local/cuda-11.4"
  make_jetson 35 234 35.4.1
  run cudaenv list
  assert_output_has 11.4
  assert_output_lacks "needs driver"
  examine
  is_healthy
  assert_output_lacks no-gpu
  run cudaenv match
  assert_status 1
  assert_output_has "this is a Jetson"
  make_driver 540.4.0 12.6 "gpu=Orin (nvgpu),8.7"
  make_toolkit "$SYS/usr/local/cuda-12.6" 12.6.68
  make_jetson 36 234 540.4.0
  run cudaenv list
  assert_output_lacks "without PTX JIT"
  make_driver 580.00 13.0 "gpu=NVIDIA Thor,11.0"
  make_jetson 38 264 580.00
  run cudaenv match
  assert_output_has "driver 580 supports CUDA up to 13.0"
}
