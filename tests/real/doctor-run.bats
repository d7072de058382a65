#!/usr/bin/env bats
# `doctor --run` on the real frameworks, which look for many libraries in vain when they are healthy.

load ../support/sandbox
load ../support/real

setup() {
  enter_sandbox
  export CUDA_VISIBLE_DEVICES=
}

# trace ENVIRONMENT CODE: sets REPORT, and FOUND to the ids of its errors and warnings.
trace() {
  run cudaenv doctor --run --json -- "$1/bin/python" -c "$2"
  REPORT=${output##*$'\n'}
  FOUND=$(jq -r '[.findings[] | select(.severity != "note") | .id] | join(" ")' <<<"$REPORT")
}

# is_healthy STACK CODE: also if the script then fails for a reason of its own.
is_healthy() {
  for ending in 0 1; do
    trace "$(real_stack "$1")" "$2; raise SystemExit($ending)"
    assert_status "$ending" && assert_equal "$FOUND" '' || fail "$REPORT" || return
  done
}

@test "healthy frameworks raise no alarm" {
  is_healthy torch 'import torch, torchvision, torchaudio; torch.cuda.is_available()'
  assert_output_has nvidia/cudnn/lib/libcudnn.so.9
  is_healthy jax 'import jax; jax.devices()'
  is_healthy tensorflow 'import tensorflow as tf; tf.config.list_physical_devices()'
  is_healthy cupy 'import cupy; cupy.cuda.nvrtc.getVersion()'
  is_healthy onnxruntime 'import onnxruntime; onnxruntime.preload_dlls()'
}

@test "a toolkit's old library in PyTorch's way is named, and the fix cures it" {
  local torch old
  torch=$(real_torch) old=$(real_toolkit 12.1)/lib
  mkdir stray && ln -s "$old/libnvJitLink.so.12" stray
  export LD_LIBRARY_PATH=$PWD/stray
  trace "$torch" 'import torch'
  assert_status 1
  assert_equal "$FOUND" symbol-missing
  assert_output_has "$PWD/stray/libnvJitLink.so.12" "wins through LD_LIBRARY_PATH" "it shadows $torch"
  eval "$(jq -r '.plan[]' <<<"$REPORT")"
  trace "$torch" 'import torch'
  assert_status 0
  assert_equal "$FOUND" ''
}

@test "a PyTorch that has lost a wheel is named" {
  real_stack torch >/dev/null
  real_uv venv --python "$(real_tools)/bin/python" "$T/venv"
  real_uv pip install --python "$T/venv" torch==2.11.0
  real_uv pip uninstall --python "$T/venv" nvidia-cusparselt-cu13
  trace "$T/venv" 'import torch'
  assert_status 1
  assert_equal "$FOUND" library-missing
  [[ $REPORT == *"cannot load libcusparseLt.so.0"* ]]
}

@test "the torchaudio of another PyTorch is named as the cause" {
  real_stack torch >/dev/null
  real_uv venv --python "$(real_tools)/bin/python" "$T/venv"
  real_uv pip install --python "$T/venv" torch==2.11.0
  real_uv pip install --python "$T/venv" --no-deps torchaudio==2.5.1
  trace "$T/venv" 'import torchaudio'
  assert_status 1
  [[ $FOUND == package-for-other-framework || $FOUND == package-for-other-cuda ]] || fail "$REPORT"
}

@test "ONNX Runtime's silent fall-back to the CPU is a warning, and the fix brings it to its wheels" {
  local code="import sys; sys.dont_write_bytecode = True; sys.path.insert(0, '$REPO/data')
import onnxruntime, verify_onnxruntime as it
onnxruntime.InferenceSession(it.model(b'MatMul'), providers=[it.CUDA])"
  trace "$(real_stack onnxruntime)" "$code"
  assert_status 0
  assert_equal "$FOUND" library-unreachable
  assert_output_has "went on without it"
  eval "$(jq -r '.plan[]' <<<"$REPORT")"
  trace "$(real_stack onnxruntime)" "$code"
  assert_equal "$FOUND" ''
  assert_output_has nvidia/cudnn/lib/libcudnn.so.9
}
