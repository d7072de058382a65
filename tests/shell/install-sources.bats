#!/usr/bin/env bats
# The list of sources, and --dry-run. tests/real/wheels.bats has what needs a real pip or uv.

load ../support/sandbox
load ../support/installs

setup_file() {
  make_shared_mirror
}

setup() {
  enter_with_mirror
  unset MAMBA_EXE
  mkdir -p "$ROOT"
}

@test "the first source that can serve is taken, and named" {
  echo 'source = ["pip", "conda", "nvidia"]' >"$ROOT/config.toml"
  run cudaenv install 12.4 --yes
  assert_status 0
  assert_output_has 'passing over the source conda' 'none is on PATH' 'CUDA 12.4.1 comes from nvidia'
  assert_whole_toolkit
}

@test "--from never falls back, and names a source that has nvcc" {
  echo 'source = ["pip", "nvidia"]' >"$ROOT/config.toml"
  run cudaenv install 12.4 --from pip --cudnn 9 --profile minimal --yes
  assert_refused 'no nvcc for CUDA 12.4' "run 'cudaenv install 12.4 --cudnn 9 --profile minimal --from conda'"
  mirror_toolkit 11.8.0 11.8.89
  run cudaenv install 11.8 --from pip --yes
  assert_refused 'no nvcc for CUDA 11.8'
  run_printed_command
  assert_equal "$(registered)" 11.8.0
}

@test "where none of the list can serve, each says why, and the command that is named works" {
  echo 'source = ["conda", "pip"]' >"$ROOT/config.toml"
  run cudaenv install 12.4 --yes
  assert_refused 'source conda: ' "source pip: NVIDIA's wheels have no nvcc" 'none of your sources can serve CUDA 12.4'
  run_printed_command
  assert_whole_toolkit
}

@test "a list that cannot be read is not guessed at, and does not stop --from" {
  echo 'source = ["nvidai"]' >"$ROOT/config.toml"
  run cudaenv install 12.4 --yes
  assert_refused 'config.toml:1' "'source' must be"
  cudaenv install 12.4 --from nvidia --yes
}

@test "with neither pip nor uv on PATH, a project's own is not run" {
  mkdir -p bin "$T/venv/bin"
  printf '#!/bin/sh\n: >"%s/ran"\n' "$T" | tee bin/pip bin/uv >"$T/venv/bin/pip"
  chmod +x bin/* "$T/venv/bin/pip"
  : >"$T/venv/pip.conf"
  run env VIRTUAL_ENV="$T/venv" PATH="bin:$T/venv/bin:$BUILD/bin" cudaenv install 13 --from pip --yes
  assert_refused 'needs a pip or uv of your own' python3-pip
  [[ ! -e $T/ran ]]
}

@test "--dry-run shows the plan and its sizes, needs no consent, and installs nothing" {
  run cudaenv install 12.4 --cudnn 9 --dry-run
  assert_status 0
  assert_output_has 'CUDA 12.4.1' 'cuDNN 9.1.0' licence 'nothing was installed'
  bytes=$(cat "$(redist_folder cudnn)"/cudnn/*/* | wc -c)
  assert_equal "$(cudaenv install 12.4 --cudnn 9 --dry-run --json | jq -c '[.downloads[].kind], .downloads[1]')" \
    '["cuda","cudnn"]'$'\n''{"kind":"cudnn","version":"9.1.0","source":"nvidia","bytes":'"$bytes}"
  make_cudnn_tgz cudnn.tgz 8.1.0 11.2
  assert_equal "$(cudaenv install cudnn.tgz --dry-run --json | jq -r '.downloads[].source')" file
  assert_equal "$(installed_folders)" ''
}

@test "--dry-run names a repair without making it, and nothing once all is whole" {
  cudaenv install 12.4 --cudnn 9 --yes
  assert_equal "$(cudaenv install 12 --cudnn 9 --dry-run --json | jq -c .downloads)" '[]'
  rm "$ROOT/cuda/12.4.1/bin/nvcc" "$ROOT"/cudnn/*/lib/libcudnn_ops.so.9.1.0
  assert_equal "$(cudaenv install 12.4 --cudnn 9.1 --dry-run --json | jq -c '[.downloads[].version]')" '["12.4.1","9.1.0"]'
  [[ ! -e $ROOT/cuda/12.4.1/bin/nvcc ]]
}
