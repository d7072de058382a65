#!/usr/bin/env bats
# `doctor --run` on PyTorch with a real GPU.

load ../support/sandbox
load ../support/real
load ../support/gpu

setup() {
  enter_gpu_sandbox
  need_wheels
  cat >train.py <<'END'
import sys, torch
print(torch.conv2d(torch.ones(1, 1, 4, 4).cuda(), torch.ones(1, 1, 3, 3).cuda()).sum().item())
sys.exit(int(sys.argv[1]))
END
}

# trains STATUS: it prints and exits as the script does. Sets `output` to the report.
trains() {
  local status=0
  cudaenv doctor --run "${@:2}" -- "$PYTHON" train.py "$1" >out 2>err || status=$?
  output=$(<err)
  assert_equal "$status $(<out)" "$1 36.0" || fail "$output"
}

@test "a healthy run raises no alarm, and shows the driver and the wheels" {
  trains 0
  assert_output_has libcuda.so.1 libcudnn_graph.so.9 "$(realpath "$WHEELS")/cudnn/lib" "No problems found."
  trains 4
  assert_output_has "no sure cause of the failure"
  assert_output_lacks "warning: "
}

@test "a library in the program's way is named, and the fix takes it out" {
  local own=("$WHEELS"/*/lib/libcurand.so.10)
  mkdir stray && cp "${own[0]}" stray
  export LD_PRELOAD=$PWD/stray/libcurand.so.10
  trains 4
  assert_output_has "[wheel-shadowed]" "$PWD/stray/libcurand.so.10 wins through LD_PRELOAD" "it shadows"
  trains 0 --json
  eval "$(tail -n 1 err | answer "it['plan'][0]")"
  trains 0
  assert_output_has "No problems found."
  assert_output_lacks "$PWD/stray"
}

@test "a part of cuDNN on LD_LIBRARY_PATH is named" {
  mkdir stray && cp "$WHEELS/cudnn/lib/libcudnn_graph.so.9" stray
  # Whether such a mixture still computes depends on the machine's other cuDNNs.
  run with_first "$PWD/stray" cudaenv doctor --run -- "$PYTHON" train.py 0
  assert_output_has "[cudnn-mixed]" "$PWD/stray/libcudnn_graph.so.9 wins through LD_LIBRARY_PATH"
}
