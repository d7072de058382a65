#!/usr/bin/env bats
# `verify --python` with the real frameworks. tests/gpu has what needs a GPU.

load ../support/sandbox
load ../support/real

setup() {
  enter_sandbox
  export CUDA_VISIBLE_DEVICES=
}

# only_loads FRAMEWORK
only_loads() {
  run cudaenv verify --python "$(real_stack "$1")" --json
  assert_status 0
  assert_equal "$(jq -c '[.verdict, (.python.frameworks[] | .name, .has_cuda, .steps[0].status)]' <<<"$output")" \
    "[\"loaded\",\"$1\",true,\"ok\"]"
}

# computes FRAMEWORK STEPS: on its CPU device, those steps of its script give the expected numbers.
computes() {
  "$(real_stack "$1")/bin/python" "$REPO/tests/support/frameworks_on_cpu.py" "$1" >steps.json
  assert_equal "$(jq -r 'select(.state != "begun") | if .state == "ok" then .step else .detail end' steps.json | xargs)" "$2"
}

@test "PyTorch" {
  only_loads torch
  computes torch "product gradients kernel"
  # Triton's interpreter ran the kernel. Its compiler has to take it too.
  PYTHONPATH=$REPO/data "$(real_stack torch)/bin/python" -Bc 'import triton, verify_triton as it
source = triton.compiler.ASTSource(it.square_plus_one, {"values": "*fp32", "result": "*fp32", "COUNT": "constexpr"}, {"COUNT": 256})
assert triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 90, 32)).asm["cubin"]'
}

@test "TensorFlow" {
  only_loads tensorflow
  computes tensorflow "product gradients kernel"
}

@test "JAX" {
  only_loads jax
  computes jax "product gradients kernel"
}

@test "ONNX Runtime, which would fall back to the CPU without a word" {
  only_loads onnxruntime
  computes onnxruntime "product convolution"
}

@test "Numba" {
  only_loads numba
  computes numba "product kernel"
}

@test "CuPy" {
  only_loads cupy
}

@test "a PyTorch that has lost a wheel fails with the loader's error" {
  real_stack torch >/dev/null
  real_uv venv --python "$(real_tools)/bin/python" "$T/venv"
  real_uv pip install --python "$T/venv" torch==2.11.0
  real_uv pip uninstall --python "$T/venv" nvidia-cusparselt-cu13
  run cudaenv verify --python "$T/venv"
  assert_status 3
  assert_output_has "the import failed: " libcusparseLt.so
}
