#!/usr/bin/env bats
# The pip commands that match and doctor print, run by the real pip.

load ../support/sandbox
load ../support/real
load ../support/doctor

setup() {
  enter_sandbox
}

# activate_new_venv PYTHON
activate_new_venv() {
  "$1" -m venv "$T/venv"
  export VIRTUAL_ENV=$T/venv PATH=$T/venv/bin:$PATH
}

# publish_torch FOLDER VERSION: puts an empty wheel of that version into a local index.
publish_torch() {
  local info=torch-$2.dist-info
  mkdir -p "$1/torch" "$info"
  printf 'Metadata-Version: 2.1\nName: torch\nVersion: %s\n' "$2" >"$info/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$info/WHEEL"
  touch "$info/RECORD"
  python -m zipfile -c "$1/torch/torch-$2-py3-none-any.whl" "$info"
  echo "<a href='torch-$2-py3-none-any.whl'>wheel</a>" >"$1/torch/index.html"
}

# follow_match ARGUMENT...: runs its pip command on the local indexes, and prints the torch that results.
follow_match() {
  local command
  command=$(cudaenv match --json "$@" | jq -r .pip)
  PIP_INDEX_URL=file://$T/plain eval "${command/https:*\/whl/file://$T/whl}" >&2
  python -I -c 'import importlib.metadata as m; print(m.version("torch"))'
}

# Prints each ptxas that JAX runs to compile a kernel, with links resolved.
ptxas_of_jax() {
  strace -f -qq -e trace=execve -o "$T/trace" python "$REPO/tests/support/compile_with_jax.py" >&2
  grep -v -e --version -e /views/ "$T/trace" | grep -oP 'execve\("\K[^"]*/ptxas' | xargs realpath | sort -u
}

@test "match's pip command replaces the installed build of PyTorch, in both directions" {
  activate_new_venv "$(real_tools)/bin/python"
  publish_torch "$T/plain" 2.8.0
  publish_torch "$T/whl/cu126" 2.8.0+cu126
  pip install --quiet --index-url "file://$T/plain" torch==2.8.0
  assert_equal "$(follow_match torch==2.8.0 --gpu 'GTX 1080')" 2.8.0+cu126
  assert_equal "$(follow_match torch==2.8.0+cu126 --gpu 'RTX 5090')" 2.8.0
}

@test "JAX for CUDA 13 runs the ptxas that doctor says, before its fix and after" {
  local old
  old=$(real_toolkit 12.4)
  activate_new_venv "$(real_conda python-3.12 python=3.12)/bin/python"
  outside "$T/venv/bin/pip" install -q --no-cache-dir --no-compile jax==0.11.2 jax-cuda13-plugin==0.11.2 nvidia-cuda-runtime==13.0.96
  cudaenv add "$old"
  eval "$(cudaenv env 12.4)"
  assert_equal "$(ptxas_of_jax)" "$(realpath "$old/bin/ptxas")"
  examine
  finds xla-ptxas-old warning "ptxas of CUDA 13.0, and finds that of 12.4"
  outside bash -c "$FIX --no-cache-dir"
  assert_equal "$(ptxas_of_jax)" "$(realpath "$T"/venv/lib/*/site-packages/nvidia/cu13/bin/ptxas)"
  examine
  assert_output_lacks xla-ptxas-old
  assert_output_has "matters only for building extensions"
}
