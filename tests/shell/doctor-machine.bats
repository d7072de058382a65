#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # start-up lines are quoted text, and each test has its own environment
# doctor on the driver, the GPUs and the compilers.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  L=$SYS/usr/local
}

@test "healthy: a driver newer than nvcc and an unused compat folder get a few calm lines, and nothing is written" {
  make_driver 570.86.10 12.8 process=4242,2048 persistent=0
  full_toolkit "$L/cuda" 12.4.127
  make_cudnn "$L/cuda" 9.1.0 12.4
  fake_versioned "$L/cuda/compat" libcuda.so.1 550.54.14
  on_path "$L/cuda"
  mkdir -p "$SYS/proc/4242" && printf 'python\0train.py\0' >"$SYS/proc/4242/cmdline"
  with_gcc 12
  before=$(find "$SYS" "$HOME" "$TMPDIR" . -printf '%p %T@\n')
  PATH=$T/gcc:$PATH run cudaenv doctor
  assert_status 0
  assert_output_has "570.86.10, for CUDA up to 12.8" "CUDA 12.4.1 in $L/cuda" "9.1.0 in" "compute capability 8.0" \
    "2048 of 40960 MiB" "persistence mode off" "(python train.py) holds 2048 MiB" "kill 4242" "No problems found."
  ((${#lines[@]} <= 7))
  assert_equal "$(find "$SYS" "$HOME" "$TMPDIR" . -printf '%p %T@\n')" "$before"
}

@test "stubs on LD_LIBRARY_PATH, under either name" {
  make_driver 550.54.14 12.4
  fake_library "$L/cuda/lib64/stubs/libcuda.so" libcuda.so.1
  export LD_LIBRARY_PATH=$L/cuda/lib64/stubs
  examine
  finds driver-stub error "error 34" stubs/libcuda.so
  ln -s libcuda.so "$L/cuda/lib64/stubs/libcuda.so.1"
  examine
  finds driver-stub error "it shadows $DRIVER/libcuda.so.1"
  fix_cures
}

@test "a stub that was copied out of its folder" {
  library "$T/lib/libcuda.so.1" 'int cuInit(unsigned flags) { return 34; }'
  LD_LIBRARY_PATH=$T/lib examine
  finds driver-stub error
}

@test "the driver was upgraded under a running module" {
  make_driver 550.54.14 12.4 nvmlInit_v2=18
  echo 535.104.05 >"$SYS/sys/module/nvidia/version"
  examine
  finds driver-mismatch error 550.54.14 535.104.05 "fix: sudo reboot"
}

@test "a stray libcuda shadows the right one" {
  make_driver 550.54.14 12.4
  fake_versioned "$T/old" libcuda.so.1 470.82.01
  export LD_LIBRARY_PATH=$T/old
  examine
  finds driver-mismatch error "it shadows"
  fix_cures
}

@test "a compat library fails on a GeForce and when it is older, and is a note on a data-centre GPU" {
  fake_versioned "$L/cuda/compat" libcuda.so.1 550.54.14
  export LD_LIBRARY_PATH=$L/cuda/compat
  make_driver 535.104.05 12.2
  examine
  finds driver-compat note
  is_healthy
  make_driver 570.86.10 12.8
  examine
  finds driver-compat error "error 803"
  make_driver 535.104.05 12.2 "gpu=NVIDIA GeForce RTX 3090,8.6"
  examine
  finds driver-compat error "error 804" "RTX 3090"
  fix_cures
}

make_wsl() {
  WSL=$SYS/usr/lib/wsl/lib
  for name in libcuda.so libcuda.so.1 libcuda.so.1.1; do
    fake_library "$WSL/$name" libcuda.so.1
  done
}

@test "on WSL libcuda.so.1 resolves and libcuda.so does not; plain files there are healthy" {
  make_wsl
  cache_folders "$WSL"
  examine
  finds driver-plain-name warning
  fix_cures
}

@test "a Linux driver package inside WSL" {
  make_wsl
  fake_versioned "$SYS/usr/lib/$HOSTTYPE-linux-gnu" libcuda.so.1 535.104.05
  examine
  finds driver-inside-wsl error 535.104.05
  fix_cures
}

@test "the driver's library is out of reach" {
  make_driver 550.54.14 12.4
  mkdir -p "$L/nvidia" && mv "$DRIVER" "$L/nvidia/lib64"
  examine
  finds driver-library-missing error "installed but unreachable"
  fix_cures
}

@test "a card with no driver is told its branch" {
  make_card 1c03
  examine
  finds driver-missing error "Pascal card" "branch 580, the last" nvidia-driver-580
  make_card 1180
  examine
  finds driver-missing error "Kepler card" "branch 470"
  make_card 2684
  examine
  finds driver-missing error "Ada card" "branch 525 or later"
}

@test "a CUDA 13 PyTorch on a 550 driver falls back to the CPU, whatever the toolkit" {
  make_driver 550.54.14 12.4
  full_toolkit "$L/cuda" 12.4.127
  make_venv
  make_torch 2.9.0 13.0
  examine
  finds driver-too-old error "driver 550.54.14 cannot run CUDA 13.0, which PyTorch 2.9.0 uses" "--with compat"
  make_driver 550.54.14 12.4 "gpu=NVIDIA GeForce RTX 4090,8.9"
  examine
  finds driver-too-old error "allows no compat library" "pip install --force-reinstall 'torch==2.9.0'"
}

@test "a toolkit that the driver cannot run is no error for a PyTorch that it can" {
  make_driver 550.54.14 12.4
  full_toolkit "$L/cuda" 13.0.96
  make_venv
  make_torch 2.5.1 12.4
  examine
  finds driver-too-old warning "the toolkit"
  examine --python "$VIRTUAL_ENV"
  is_healthy
}

@test "healthy: JAX for any CUDA 12 is judged by the wheels that it gets" {
  make_driver 575.57.08 12.9 "gpu=RTX 5090,12.0"
  make_venv
  package jaxlib-0.6.0
  package jax_cuda12_plugin-0.6.0
  package nvidia_cuda_runtime_cu12-12.9.79
  for name in cudart cublas cufft cusolver cusparse; do
    fake_library "$SITE/nvidia/${name/cudart/cuda_runtime}/lib/$(soname_of 12.9 $name)" "$(soname_of 12.9 $name)"
  done
  install -D /dev/null "$SITE/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
  wheel_cudnn 9.10.2.21
  examine
  is_healthy
  assert_equal "$(jq -r '.frameworks[0].cuda' <<<"$REPORT")" 12.9
}

@test "CUDA 11.3 on a 460 driver runs without PTX JIT, and on a 440 driver not at all" {
  full_toolkit "$L/cuda" 11.3.109
  make_driver 460.32.03 11.2
  examine
  finds driver-no-jit warning "cannot JIT-compile its PTX" "cudaenv use 11.2"
  make_driver 440.33 10.2 "gpu=GeForce RTX 2080,7.5"
  examine
  finds driver-too-old error "cudaenv use 10.2"
}

@test "healthy: PyTorch of a later minor than the driver's" {
  make_driver 535.104.05 12.2
  make_venv
  make_torch 2.5.1 12.4 'sm_80 sm_90'
  examine
  finds driver-no-jit note
  is_healthy
}

@test "nvcc 11.3 and compute_89" {
  make_driver 550.54.14 12.4 "gpu=RTX 4090,8.9"
  full_toolkit "$L/cuda" 11.3.109
  examine
  finds gpu-too-new warning "nvcc 11.3 rejects compute_89" "cudaenv use 12.4"
}

@test "CUDA 13 or cuDNN 9.11 on a V100" {
  make_driver 580.95.05 13.0 "gpu=Tesla V100,7.0"
  full_toolkit "$L/cuda-13.0" 13.0.96
  CUDA_HOME=$L/cuda-13.0 examine
  finds gpu-too-old error "CUDA 13.0 does not support the Tesla V100" "cudaenv use 12.9"
  full_toolkit "$L/cuda-12.9" 12.9.79
  make_cudnn "$L/cuda-12.9" 9.11.0 12.9
  on_path "$L/cuda-12.9"
  examine
  finds gpu-too-old error "cuDNN 9.11.0 does not support" "--cudnn 9.10"
}

@test "TensorFlow 0.5 will ignore a card of compute capability 3.0" {
  make_driver 352.39 7.5 "gpu=GRID K520,3.0"
  make_venv
  make_tensorflow 0.5.0
  examine
  finds gpu-too-old error "TensorFlow 0.5.0 will ignore the GRID K520" "needs 3.5"
}

@test "a framework's own targets count, at both ends and for every GPU" {
  make_driver 570.86.10 12.8 "gpu=RTX 5090,12.0" "gpu=GTX 1080,6.1"
  make_venv
  make_torch 2.7.0 12.8 'sm_75 sm_80 sm_90'
  examine
  finds gpu-too-new error "neither machine code nor PTX for the RTX 5090"
  finds gpu-too-old warning "GTX 1080"
}

@test "CUDA_VISIBLE_DEVICES hides every GPU" {
  make_driver 550.54.14 12.4
  export CUDA_VISIBLE_DEVICES=
  examine
  finds gpus-hidden warning
  fix_cures
}

@test "GCC 14 with CUDA 12.4, whatever CC says; the toolkit's own header outranks the table" {
  full_toolkit "$L/cuda" 12.4.127
  on_path "$L/cuda"
  with_gcc 14
  CC=gcc-12 examine
  finds compiler-too-new error "takes GCC up to 13, and the default is GCC 14" "ignores CC and CXX"
  NVCC_PREPEND_FLAGS="-ccbin g++-12" examine
  is_healthy
  mkdir "$L/cuda/include/crt" && echo '#if __GNUC__ > 14' >"$L/cuda/include/crt/host_config.h"
  examine
  is_healthy
}

@test "glibc 2.41 with CUDA 12's math headers, unless they were patched" {
  full_toolkit "$L/cuda" 12.8.90
  mkdir -p "$SYS/usr/include" "$L/cuda/include/crt"
  printf '#define\t__GLIBC_MINOR__\t41\n' >"$SYS/usr/include/features.h"
  echo 'extern __device_builtin__ double sinpi(double x);' >"$L/cuda/include/crt/math_functions.h"
  examine
  finds glibc-too-new error "CUDA 12.8 clash with glibc 2.41"
  sed -i 's/;/ noexcept(true);/' "$L/cuda/include/crt/math_functions.h"
  examine
  is_healthy
}
