#!/usr/bin/env bats
# Real uv, Poetry, pip and pixi lock small projects, and install them by the command that `sync` prints.

load ../support/sandbox
load ../support/real

setup() {
  local tools poetry pixi python
  tools=$(real_wheel_tools) && poetry=$(real_poetry) && pixi=$(real_pixi) && python=$(real_tools)
  enter_sandbox
  unset CUDAENV_VERIFY PIP_FIND_LINKS
  mkdir "$T/bin"
  ln -s "$tools"/{uv,pip} "$poetry/poetry" "$pixi/pixi" "$T/bin"
  export PATH=$T/bin:$PATH:$python/bin POETRY_KEYRING_ENABLED=false PIP_NO_COMPILE=0 PIXI_TLS_ROOT_CERTS=native
}

teardown() {
  [[ -z ${T-} ]] || rm -rf "${T:?}"/{home,work,tmp}
}

write_manifest() {
  printf '[project]\nname = "app"\nversion = "0"\nrequires-python = "==3.11.*"\ndependencies = ["%s"]\n' "$1" >pyproject.toml
}

lock_with_uv() {
  write_manifest "$1" && uv lock -q
}

lock_with_poetry() {
  write_manifest "$1" && printf '[tool.poetry]\npackage-mode = false\n' >>pyproject.toml && poetry lock -q
}

lock_with_pip() {
  pip lock -q "$1"
}

lock_with_pixi() {
  write_manifest "$1" && printf '[tool.pixi.workspace]\nchannels = ["conda-forge"]\nplatforms = ["linux-64"]\n' >>pyproject.toml
  echo '{}' >"$T/mapping.json" # or pixi would fetch its own
  echo "conda-pypi-map = { conda-forge = \"$T/mapping.json\" }" >>pyproject.toml
  pixi lock -q
}

# Runs what `sync` says comes next. The wheels that this installs must be those that `match` named before.
installs_what_was_matched() {
  local matched wheels
  run cudaenv match .
  assert_output_lacks 'may not use the GPU' 'but the project gets' || return
  matched=$(cudaenv match . --json | jq -r '"\(.cuda) \(.cudnn)"')
  eval "$(cudaenv sync --json | jq -r .next)" >/dev/null
  assert_equal "$(cudaenv sync --yes --json | jq -c '[.pin, .downloads, .verdict]')" '["wheels\n",[],"loaded"]' || return
  wheels=$(find "$T" -path '*/site-packages/nvidia_*.dist-info' -not -path '*/archive-v*' -prune -printf '%f\n')
  assert_equal "$matched" "$(sed -nE 's/^nvidia_cuda_runtime[^-]*-([0-9]+\.[0-9]+).*/\1/p' <<<"$wheels") $(
    sed -nE 's/^nvidia_cudnn_cu[^-]*-([0-9]+\.[0-9]+\.[0-9]+).*/\1/p' <<<"$wheels" | grep . || echo null
  )" && echo "# $1: $matched" >&3
}

agrees_on_each_framework() {
  local requirement
  for requirement in torch==2.5.1 torch==2.11.0 'jax[cuda12]==0.4.35' 'tensorflow[and-cuda]==2.18.0'; do
    "lock_with_$1" "$requirement"
    installs_what_was_matched "$1, $requirement"
    find "$HOME" "$T/work" -mindepth 1 -maxdepth 1 -exec rm -rf {} +
  done
}

@test "uv" {
  agrees_on_each_framework uv
}

@test "Poetry" {
  agrees_on_each_framework poetry
}

@test "pip" {
  agrees_on_each_framework pip
}

@test "pixi" {
  agrees_on_each_framework pixi
}

@test "pip, without a lock" {
  mkdir a b
  cd a && echo 'nvidia-cuda-runtime-cu12<12.5' >requirements.txt
  installs_what_was_matched requirements.txt
  cd ../b && rm -r ../a && write_manifest nvidia-cuda-runtime-cu11
  installs_what_was_matched pyproject.toml
}

# follows_next_command: in a project of its own, with a manifest that ends in stdin.
follows_next_command() {
  cd "$(mktemp -d -p "$T/work")" && write_manifest "${2-six}" && cat >>pyproject.toml && touch app.py
  eval "$1"
  eval "$(cudaenv sync --json | jq -r .next)" >/dev/null
  assert_equal "$1: $(cudaenv sync --yes --json | jq -c '[.cuda[:2], .verdict, .next]')" "$1: [\"12\",\"loaded\",null]"
}

@test "the next command takes the extra or the group that has CUDA" {
  local wanted='gpu = ["nvidia-cuda-runtime-cu12==12.4.127"]' poetry=$'[tool.poetry]\npackage-mode = false'
  for table in project.optional-dependencies dependency-groups; do
    for locking in : 'uv lock -q'; do
      printf '[%s]\n%s\n' "$table" "$wanted" | follows_next_command "$locking"
    done
  done
  printf '%s\n' '[project.optional-dependencies]' "$wanted" "$poetry" | follows_next_command 'poetry lock -q'
  printf '%s\n' "$poetry" '[tool.poetry.group.gpu]' 'optional = true' '[tool.poetry.group.gpu.dependencies]' \
    'nvidia-cuda-runtime-cu12 = "12.4.127"' | follows_next_command :
  echo '{}' >"$T/mapping.json"
  printf '%s\n' '[dependency-groups]' "$wanted" '[tool.pixi.workspace]' 'channels = ["conda-forge"]' 'platforms = ["linux-64"]' \
    "conda-pypi-map = { conda-forge = \"$T/mapping.json\" }" '[tool.pixi.environments]' 'gpu = ["gpu"]' |
    follows_next_command 'pixi lock -q'
}

@test "the next command adds the runtime's wheel to a project that names only cuBLAS's" {
  local cublas=nvidia-cublas-cu12==12.4.5.8
  follows_next_command : "$cublas" </dev/null
  follows_next_command 'uv lock -q' "$cublas" </dev/null
  printf '[tool.poetry]\npackage-mode = false\n' | follows_next_command 'poetry lock -q' "$cublas"
}

@test "pixi's own CUDA needs no pin" {
  pixi init -q && pixi add -q cuda-version=12.6 cuda-cudart
  assert_equal "$(cudaenv match . --json | jq -r .cuda)" "$(jq -r .version .pixi/envs/default/conda-meta/cuda-version-*.json)"
  cudaenv sync
  [[ ! -e .cudaversion ]]
}
