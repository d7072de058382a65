#!/usr/bin/env bats
# The probe and its verdicts, against fake libraries and a fake driver.

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-12.4
  LIB=$CUDA/targets/$HOSTTYPE-linux/lib
  make_toolkit "$CUDA" 12.4.127
  make_cudnn "$CUDA" 9.1.0 12.4
}

# verdict_is VERDICT STATUS TEXT...: judges `cudaenv verify 12.4`.
verdict_is() {
  run cudaenv verify 12.4
  assert_output_has $'\n'"$1: " "${@:3}" && assert_status "$2"
}

@test "without a driver a sound selection is loaded, never passed" {
  verdict_is loaded 0 "runtime 12.4, cuDNN 9.1.0 with 7 sub-libraries" "no NVIDIA driver" "9 libraries from $LIB"
  assert_output_lacks passed
  run cudaenv verify 12.4 --require-gpu
  assert_status 3
}

@test "with a driver it passes, and the JSON has every stage and library" {
  make_driver 550.54.14 12.4
  verdict_is passed 0 "on NVIDIA A100-SXM4-40GB (compute 8.0), driver 550.54.14" "embedded PTX"
  cudaenv verify 12.4 --require-gpu --json >answer
  assert_equal "$(jq -c '[.schema, .verdict, .cause, .host, [.stages[] | .name + " " + .status]]' answer)" \
    "[1,\"passed\",null,\"$(uname -n)\",[\"load ok\",\"kernel ok\",\"cudnn ok\",\"identity ok\"]]"
  assert_equal "$(jq -r '.libraries[] | select(.soname == "libcudart.so.12").path' answer)" "$LIB/libcudart.so.12.4.127"
}

@test "NVRTC makes a cubin for a GPU that it knows, and PTX for a newer one" {
  add_library "$CUDA" 12.4.127 nvrtc
  make_driver 570.86.10 12.8
  verdict_is passed 0 "sm_80 cubin"
  make_driver 570.86.10 12.8 gpu=B200,10.0
  verdict_is passed 0 "compute_90 PTX"
}

@test "a driver that runs the toolkit's cubins but not its PTX is told apart" {
  add_library "$CUDA" 12.4.127 nvrtc
  make_driver 535.104.05 12.2
  verdict_is passed 0
  make_driver 535.104.05 12.2 gpu=Next,9.9
  verdict_is unrunnable 3 "too old to compile PTX from CUDA 12.4" "upgrade the driver to 550"
}

@test "an old driver, or a GPU that was dropped, can build but cannot run" {
  make_driver 470.57.02 11.4
  verdict_is unrunnable 3 "driver 470.57.02 is too old for CUDA 12.4" "can build, cannot run" "upgrade the driver to 525"
  make_driver 550.54.14 12.4 "gpu=Tesla K80,3.7"
  verdict_is unrunnable 3 "CUDA 12.4 has dropped Tesla K80"
}

@test "each wrong driver library is named" {
  make_driver 550.54.14 12.4 cuInit=34
  verdict_is unrunnable 3 "$DRIVER/libcuda.so.550.54.14 is a stub"
  make_driver 550.54.14 12.4 cuInit=804
  verdict_is unrunnable 3 "is a compat library"
  make_driver 550.54.14 12.4 cuInit=803
  echo 535.104.05 >"$SYS/sys/module/nvidia/version"
  verdict_is unrunnable 3 "does not match the kernel module 535.104.05" reboot
  : >"$DRIVER/libcuda.so.1"
  verdict_is unrunnable 3 "file too short"
}

@test "no visible GPU is loaded, with the reason" {
  make_driver 550.54.14 12.4
  CUDA_VISIBLE_DEVICES='' verdict_is loaded 0 "CUDA_VISIBLE_DEVICES=''"
  make_driver 550.54.14 12.4 gpu=none
  verdict_is loaded 0 "the driver finds no GPU"
}

@test "a busy or full GPU is inconclusive, wherever that shows" {
  make_driver 550.54.14 12.4 cuDevicePrimaryCtxRetain=46
  verdict_is inconclusive 0 "busy or full"
  make_driver 550.54.14 12.4
  tell_fake "$LIB/libcudnn.so.9" cudnnCreate=2
  verdict_is inconclusive 0 "busy or full" CUDNN_STATUS_ALLOC_FAILED
  tell_fake "$LIB/libcudart.so.12" cudaMalloc=2
  verdict_is inconclusive 0 "busy or full: cudaMalloc"
}

@test "wrong numbers fail, from the kernel and from each pass of the convolution" {
  make_driver 550.54.14 12.4 cuLaunchKernel=wrong
  verdict_is failed 3 "the kernel gave wrong numbers: 1 of 4096"
  make_driver 550.54.14 12.4
  for pass in BackwardFilter BackwardData Forward; do
    tell_fake "$LIB/libcudnn.so.9" "cudnnConvolution$pass=wrong"
    verdict_is failed 3 "cudnnConvolution$pass gave wrong numbers"
  done
}

@test "a cuDNN that fails on a GPU that it was not made for is unrunnable" {
  make_driver 570.86.10 12.8 gpu=B200,10.0
  tell_fake "$LIB/libcudnn.so.9" cudnnConvolutionForward=wrong
  verdict_is unrunnable 3 "cuDNN 9.1.0 does not support B200"
}

@test "a crash, an abort or an exit is a verdict that names the step" {
  make_driver 550.54.14 12.4 cuLaunchKernel=crash
  verdict_is failed 3 "the kernel crashed (Segmentation fault)"
  make_driver 550.54.14 12.4
  tell_fake "$LIB/libcudnn.so.9" cudnnConvolutionForward=exit
  verdict_is failed 3 "the convolution exited with status 1: cudnnConvolutionForward gives up"
  tell_fake "$LIB/libcudnn.so.9" cudnnCreate=abort
  verdict_is failed 3 "the convolution crashed (Aborted): cudnnCreate gives up"
  tell_fake "$LIB/libcudart.so.12" cudaRuntimeGetVersion=crash
  verdict_is failed 3 "the probe crashed"
}

@test "a driver that crashes is not held against the selection, and hides no fault in it" {
  make_driver 550.54.14 12.4 cuInit=crash
  verdict_is unrunnable 3 "starting the driver crashed (Segmentation fault)" "9 libraries from $LIB"
  : >"$LIB/libcudnn_adv.so.9.1.0"
  verdict_is failed 3 "libcudnn_adv.so.9 does not load"
}

@test "a hang is inconclusive when the time is up" {
  mkdir -p "$ROOT"
  echo 'probe_seconds = 1' >"$ROOT/config.toml"
  make_driver 550.54.14 12.4 cuInit=hang
  verdict_is inconclusive 0 "starting the driver did not finish in 1 s" "9 libraries from $LIB"
  make_driver 550.54.14 12.4 cuLaunchKernel=hang
  verdict_is inconclusive 0 "the kernel did not finish in 1 s" probe_seconds
}

@test "a truncated runtime fails, wherever it was cut" {
  make_driver 550.54.14 12.4
  cudaenv scan
  for size in 5000 100; do
    truncate -s "$size" "$LIB/libcudart.so.12.4.127"
    verdict_is failed 3 "/libcudart.so.12" "install the toolkit's libcudart"
  done
}

@test "an NVRTC that cannot compile fails without a GPU too" {
  add_library "$CUDA" 12.4.127 nvrtc
  tell_fake "$LIB/libnvrtc.so.12" nvrtcCompileProgram=7
  verdict_is failed 3 "failed to open libnvrtc-builtins"
  fake_library "$T/gone/libgone.so.6" libgone.so.6
  cc -shared -x c /dev/null -x none -Wl,--no-as-needed "$T/gone/libgone.so.6" -o "$LIB/libnvrtc-builtins.so.12.4"
  verdict_is failed 3 "libnvrtc-builtins.so.12.4 needs libgone.so.6" "install the system package that has libgone.so.6"
}

@test "a library of another release fails" {
  add_library "$CUDA" 12.1.105 nvrtc
  verdict_is failed 3 "NVRTC says that it is 12.1, but 12.4"
}

@test "a missing sub-library fails, and so does one that another install supplies" {
  fake_library shared/libother.so.1 libother.so.1 # a folder with only cuDNN would be set aside
  fake_versioned shared libcudnn_ops.so.9 9.5.0
  rm "$LIB/libcudnn_ops.so"*
  make_driver 550.54.14 12.4
  verdict_is failed 3 libcudnn_ops.so.9 "reinstall cuDNN 9.1.0"
  LD_LIBRARY_PATH=$PWD/shared verdict_is failed 3 "libcudnn_ops.so.9 came from $PWD/shared/libcudnn_ops.so.9.5.0"
  : >shared/libcudnn_ops.so.9.5.0
  LD_LIBRARY_PATH=$PWD/shared verdict_is failed 3 "took another install's, which does not fit: $PWD/shared/libcudnn_ops"
}

@test "a library that the system lacks is named" {
  fake_library ./libz-gone.so libz-gone.so.1
  cc -shared -x c /dev/null -x none -Wl,--no-as-needed libz-gone.so -o "$LIB/libcudnn_adv.so.9.1.0"
  verdict_is failed 3 "libcudnn_adv.so.9 needs libz-gone.so.1" "install the system package"
}

@test "an extra cuDNN engine that does not load is no fault" {
  echo junk >"$LIB/libcudnn_engines_future.so.9"
  verdict_is loaded 0
}

@test "a preloaded copy fails the identity" {
  fake_runtime "$T/other" 12.4.99
  LD_PRELOAD=$T/other/libcudart.so.12 ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 \
    verdict_is failed 3 "came from $T/other/libcudart.so.12.4.99, not from the selection's" LD_PRELOAD
}

@test "a cuDNN for another CUDA fails although its numbers are right" {
  make_driver 580.65.06 13.0
  cudaenv scan
  sed -i 's/built for 12.4/built for 13.1/' "$LIB/libcudnn.so.9.1.0"
  verdict_is failed 3 "both its gradients match" "cuDNN 9.1.0 was built for CUDA 13.1, not for 12.4"
}

@test "old toolkits pass, and a cuDNN before 7 is loaded but not run" {
  make_toolkit "$SYS/usr/local/cuda-6.5" 6.5.14
  make_toolkit "$SYS/usr/local/cuda-8.0" 8.0.61
  make_cudnn "$SYS/usr/local/cuda-8.0" 5.1.10 8.0
  make_driver 390.157 9.1 "gpu=Tesla K40,3.5"
  run cudaenv verify 6.5 --require-gpu
  assert_status 0
  run cudaenv verify 8.0 --require-gpu
  assert_status 0
  assert_output_has "cuDNN 5.1.10" "needs cuDNN 7 or later"
}

@test "an empty entry of LD_LIBRARY_PATH loads nothing from the working folder" {
  rm "$LIB/libcudnn_adv.so"*
  fake_library ./libcudnn_adv.so.9 libcudnn_adv.so.9
  LD_LIBRARY_PATH=/nowhere: run cudaenv verify 12.4 --json
  assert_output_lacks "$PWD/libcudnn_adv"
  assert_status 3
}

@test "--all checks every toolkit, and answers with the worst" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  make_driver 470.57.02 11.4
  run cudaenv verify --all
  assert_status 3
  assert_output_has "passed: " "unrunnable: "
  run cudaenv verify --all --json
  assert_equal "$(jq -c '[.verdict, ([.results[].verdict] | sort)]' <<<"$output")" '["unrunnable",["passed","unrunnable"]]'
  run cudaenv verify 12.4 --all
  assert_status 2
}

# Makes nvcc note its arguments and build a program that runs the shell command $1.
nvcc_builds() {
  # shellcheck disable=SC2016 # for the script
  printf '#!/bin/sh\necho "$@" >%s/arguments\nprintf "#!/bin/sh\\n%s\\n" >"$3"\nchmod +x "$3"\n' "$T" "$1" >"$CUDA/bin/nvcc"
}

@test "--full tries every GPU, the math libraries, cuBLAS and nvcc" {
  add_library "$CUDA" 12.4.127 cublas
  add_library "$CUDA" 12.4.127 cufft
  nvcc_builds true
  make_driver 550.54.14 12.4 gpu=A100,8.0 gpu=L4,8.9
  run cudaenv verify 12.4 --full
  assert_status 0
  assert_output_has "GPU 0: A100" "GPU 1: L4" "cublas, cufft" "cublas, GPU 1" "built and ran a program that uses cudnn.h"
  assert_equal "$(cut -d ' ' -f 4- "$T/arguments")" "-cudart shared -arch=sm_80 -DWITH_CUDNN -lcudnn"
  assert_equal "$(ls "$TMPDIR")" ""

  make_driver 550.54.14 12.4 gpu=A100,8.0 gpu=K80,3.7
  run cudaenv verify 12.4 --full --json
  assert_equal "$(jq -c '[.stages[] | select(.status == "unrunnable") | .gpu]' <<<"$output")" "[1]"
  tell_fake "$LIB/libcublas.so.12" cublasSgemm_v2=wrong
  run cudaenv verify 12.4 --full
  assert_output_has "cuBLAS gave wrong numbers" "failed: "
}

@test "--full reports what nvcc and its program say, and leaves the switch's verdict good" {
  make_driver 550.54.14 12.4
  nvcc_builds 'echo no kernel image >&2; exit 1'
  run cudaenv verify 12.4 --full
  assert_status 3
  assert_output_has "the program that nvcc built exited with status 1: no kernel image" "has no cuBLAS"
  printf '#!/bin/sh\necho "host_config.h:1: error: unsupported GNU version" >&2\nexit 1\n' >"$CUDA/bin/nvcc"
  run cudaenv verify 12.4 --full
  assert_output_has "nvcc cannot build" "unsupported GNU version" "[compiler-too-new]" "cudaenv install 12.4 --with gcc"
  NVCC_CCBIN=g++-14 run cudaenv verify 12.4 --full
  assert_output_has "run 'unset NVCC_CCBIN'"
  CUDAENV_VERIFY=on run cudaenv global 12.4
  assert_output_has "passed" " ago"
}

@test "--bench states a rate only where a GPU ran the product" {
  add_library "$CUDA" 12.4.127 cublas
  run cudaenv verify 12.4 --bench --json
  assert_equal "$(jq -c '[.verdict, .tflops, (.stages[] | select(.name == "bench").status)]' <<<"$output")" \
    '["loaded",null,"skipped"]'
  make_driver 550.54.14 12.4
  tell_fake "$LIB/libcudart.so.12" cudaMalloc=2
  run cudaenv verify 12.4 --bench --json
  assert_equal "$(jq -c '[.verdict, .tflops]' <<<"$output")" '["inconclusive",null]'
}

# link_to_driver FILE SONAME DRIVER_SONAME: makes that library one that links a library of the driver.
link_to_driver() {
  fake_library "$T/link/$3" "$3"
  cc -shared -x c /dev/null -x none "-Wl,-soname,$2,--no-as-needed" "$T/link/$3" -o "$1"
}

skip_if_loader_has() {
  ! PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -qF "$1" || skip "this machine has $1"
}

@test "a library that links the driver is left unloaded where there is none, and that is said" {
  skip_if_loader_has libcuda.so.1
  part=libcudnn_engines_runtime_compiled.so.9
  link_to_driver "$LIB/$part.1.0" "$part" libcuda.so.1
  verdict_is loaded 0 "cuDNN 9.1.0 with 6 sub-libraries" "not loaded, for want of the driver: $part" \
    "the libraries that load without the driver are sound"
  CUDAENV_VERIFY='' cudaenv local 12.4
  CUDAENV_VERIFY='' cudaenv global 12.4
  assert_equal "$(cudaenv exec cudaenv doctor --json | jq '[.findings[] | select(.severity == "error")] | length')" 0
  make_driver 550.54.14 12.4
  verdict_is passed 0 "with 7 sub-libraries"
  rm "$DRIVER"/libcuda*
  truncate -s -100 "$LIB/$part.1.0"
  verdict_is failed 3 "$part.1.0 is cut short"
}

@test "so is another kind's, which cannot run where that part of the driver is missing" {
  skip_if_loader_has libnvidia-ml.so.1
  mkdir -p "$T/nccl/lib"
  link_to_driver "$T/nccl/lib/libnccl.so.2.21.5" libnccl.so.2 libnvidia-ml.so.1
  cudaenv add "$T/nccl"
  run cudaenv verify 12.4 --with nccl
  assert_status 0
  assert_output_has "not loaded: it needs the driver's libnvidia-ml.so.1" $'\nloaded: '
  make_driver 550.54.14 12.4
  rm "$DRIVER"/libnvidia-ml*
  run cudaenv verify 12.4 --with nccl
  assert_status 3
  assert_output_has "libnccl.so.2 needs the driver's libnvidia-ml.so.1" unrunnable
}
