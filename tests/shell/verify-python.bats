#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# `verify --python` with a real Python and a small stand-in for CuPy, whose behaviour FAKE names.

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  python3 -m venv --without-pip "$T/venv"
  PYTHON=$T/venv/bin/python
  SITE=$(echo "$T"/venv/lib/python*/site-packages)
  cp "$REPO/tests/support/fake_cupy.py" "$SITE/cupy.py"
}

with_gpu() {
  make_driver 550.54.14 12.4 "$@"
  export LD_LIBRARY_PATH=$DRIVER
}

# verdict_is VERDICT STATUS TEXT...
verdict_is() {
  run cudaenv verify --python "$PYTHON"
  assert_status "$2" && assert_output_has $'\n'"$1: " "${@:3}"
}

@test "a framework that computes what the CPU does passes, in a project without a selection" {
  verdict_is passed 0 "CuPy 13.9" "product, JIT kernel on Fake GPU" "CuPy ran on the GPU"
  run cudaenv verify --python "$T/venv" --json --require-gpu
  assert_equal "$(jq -c '[.verdict, .cuda, .python.program, (.python.frameworks[] | .name, .gpu, [.steps[].name])]' <<<"$output")" \
    '["passed",null,"'"$PYTHON"'","cupy","Fake GPU",["import","device","product","kernel"]]'
  assert_equal "$(ls -A "$TMPDIR")" ''
}

@test "it runs under the selection, and names the cuDNN that was mapped" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  FAKE=cudnn VIRTUAL_ENV=$T/venv run cudaenv verify 12.4 --python
  assert_status 0
  assert_output_has "the libraries are sound" "cuDNN   $SYS/opt/cudnn/lib64/libcudnn.so.9.1.0"
  FAKE=cudnn run cudaenv verify 12.4 --python "$PYTHON" --json
  assert_equal "$(jq -r '.verdict, .cuda, .python.verdict, .python.frameworks[0].cudnn[]' <<<"$output" | xargs)" \
    "loaded 12.4.1 passed $SYS/opt/cudnn/lib64/libcudnn.so.9.1.0"
}

@test "a failing framework decides the verdict of a sound selection, and both next steps run" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  export FAKE=import
  run cudaenv verify 12.4 --python "$PYTHON" --json
  assert_status 3
  assert_equal "$(jq -r '.verdict + ", " + .cause' <<<"$output")" \
    "failed, CuPy: the import failed: ImportError: libcudart.so.12: cannot open shared object file"
  mapfile -t steps < <(jq -r .fix <<<"$output" | grep -o "cudaenv exec 12.4 [^']*")
  assert_equal "${#steps[@]}" 2
  run eval "${steps[0]}"
  assert_output_has "12.4"
  assert_output_lacks "--help"
  run eval "${steps[1]}"
  assert_output_has "the import failed"
}

@test "without a GPU it has only loaded" {
  export FAKE=no-gpu
  verdict_is loaded 0 "it was imported" "did not run on a GPU"
  with_gpu cuInit=100
  verdict_is loaded 0 "no GPU is visible"
  run cudaenv verify --python "$PYTHON" --require-gpu
  assert_status 3
  assert_output_has "--require-gpu was given, and CuPy 13.9"
}

@test "a framework that does not use the driver's GPU has failed, in its own words" {
  export FAKE=no-gpu
  with_gpu
  verdict_is failed 3 "the driver offers a GPU" "Could not load dynamic library 'libcublas.so.12'" "cudaenv doctor --python $PYTHON"
  with_gpu cuInit=803
  verdict_is unrunnable 3 "error 803"
}

@test "a build without CUDA is said, and does not pass" {
  with_gpu
  FAKE=rocm verdict_is loaded 0 "installed without CUDA" "cudaenv match cupy"
}

@test "wrong numbers, an error, a crash and a full GPU each name their step" {
  FAKE=wrong verdict_is failed 3 "the JIT kernel failed: it gave" "where the CPU gives"
  FAKE=nan verdict_is failed 3 "it gave nan"
  FAKE=error verdict_is failed 3 "the product failed: RuntimeError: CUBLAS_STATUS_NOT_INITIALIZED"
  FAKE=crash verdict_is failed 3 "during the product it crashed (Aborted)"
  FAKE=full verdict_is inconclusive 0 "when the GPU is free"
}

@test "a framework that hangs is stopped" {
  mkdir -p "$ROOT" && echo 'probe_seconds = 1' >"$ROOT/config.toml"
  FAKE=hang verdict_is inconclusive 0 "ran out of time" "raise probe_seconds"
}

@test "one framework's failure hides nothing of the next, and a bare folder is no framework" {
  echo 'raise OSError("broken")' >"$SITE/torch.py"
  mkdir "$SITE/jax"
  verdict_is failed 3 "the import failed: OSError: broken" "on Fake GPU" "PyTorch did not work"
  assert_output_lacks JAX
}

@test "nothing is imported from the working folder, and no framework may take the whole GPU" {
  for name in cupy torch json verify_work; do echo "open('$T/ran', 'w')" >"$name.py"; done
  FAKE=memory PYTHONPATH=: XLA_PYTHON_CLIENT_PREALLOCATE=true verdict_is passed 0
  [[ ! -e $T/ran ]]
}

@test "a clone's environment is not run unasked, and the advice runs it" {
  mv "$T/venv" .venv
  run cudaenv verify --python
  assert_status 1
  assert_output_has "neither activated nor trusted"
  run eval "${output##*name it: }"
  assert_output_has "passed: "
}

@test "bad input names its cure" {
  run cudaenv verify --python 12.4
  assert_status 2
  assert_output_has "cudaenv verify 12.4 --python"
  run cudaenv verify --python --all
  assert_status 2
  run cudaenv verify --python nowhere/python
  assert_output_has "cannot find the Python nowhere/python"
  run cudaenv verify --python /bin/false
  assert_output_has "does not work as a Python"
  rm "$SITE/cupy.py"
  run cudaenv verify --python "$PYTHON"
  assert_status 1
  assert_output_has "has none of PyTorch, "
}
