#!/usr/bin/env bats
# `verify --python` on the machine's own frameworks.

load ../support/sandbox
load ../support/real
load ../support/gpu

setup_file() {
  enter_gpu_sandbox "$BATS_FILE_TMPDIR"
  need_wheels
  cudaenv verify machine --python "$PYTHON" --json >"$BATS_FILE_TMPDIR/report.json" || true
}

setup() {
  enter_gpu_sandbox
}

# of FRAMEWORK EXPRESSION: a Python expression over `f`, that framework's part of the report.
of() {
  answer "next($2 for f in it['python']['frameworks'] if f['name'] == '$1')" <"$BATS_FILE_TMPDIR/report.json"
}

# passes FRAMEWORK STEPS
passes() {
  "$PYTHON" -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))" || skip "$1 is not installed"
  assert_equal "$(of "$1" "f['verdict']")" passed || fail "$(of "$1" f)"
  assert_equal "$(of "$1" "' '.join(s['name'] for s in f['steps'] if s['status'] == 'ok')")" "import device $2"
}

@test "PyTorch passes, with a Triton kernel" {
  passes torch "product gradients kernel"
}

@test "JAX passes" {
  passes jax "product gradients kernel"
}

@test "CuPy passes" {
  passes cupy "product kernel"
}

@test "plain verify names the cuDNN file that PyTorch maps" {
  run env VIRTUAL_ENV="${PYTHON%/bin/*}" cudaenv verify machine --json
  assert_equal "$(answer '[l["path"] for l in (it["wheels"] or it)["libraries"] if l["soname"].startswith("libcudnn.so")]' <<<"$output")" \
    "$(of torch "f['cudnn']")"
  assert_equal "$(of torch "len(f['cudnn'])")" 1
}

@test "without a selection it passes too, and a framework that is kept off the GPU fails" {
  JAX_PLATFORMS=cpu run cudaenv verify --python "$PYTHON"
  grep -E '^  PyTorch .* passed ' <<<"$output"
  [[ $output == *"  JAX "* ]] || skip "JAX is not installed"
  assert_status 3
  grep -E '^  JAX .* failed +the driver offers a GPU' <<<"$output"
}

@test "with the GPUs hidden, nothing passes" {
  CUDA_VISIBLE_DEVICES='' run cudaenv verify --python "$PYTHON"
  assert_status 0
  assert_output_has "no GPU is visible" "loaded: "
  assert_output_lacks passed
}
