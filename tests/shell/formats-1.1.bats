#!/usr/bin/env bats
# What release 1.1 stores of components must go on meaning the same.
# shellcheck disable=SC2016 # the scripts are for the inner shell

load ../support/sandbox
load ../support/fakes
load ../support/kinds
load ../support/projects

setup() {
  enter_sandbox
  FROZEN=$REPO/tests/formats/1.1 KIND=nccl
  # shellcheck source=/dev/null
  source "$REPO/tests/kinds/$KIND.bash"
  mkdir -p "${ROOT%/*}"
  cp -a "$FROZEN/root" "$ROOT"
  sed -i "s|@T@|$T|" "$ROOT"/*.toml
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_component "$T/mine" 2.21.5 12.4
  make_component "$SYS/opt/nccl-gone" 2.18.3 12.4
}

@test "the components' registry, with its names and what was removed" {
  expected="my-nccl $T/mine
nccl-2.27.7-cuda12 $ROOT/nccl/nccl-2.27.7-cuda12"
  assert_equal "$(listed_copies)" "$expected"
  cudaenv scan
  assert_equal "$(listed_copies)" "$expected"
}

@test "a pin, and the path of its view" {
  cp "$FROZEN/project/.cudaversion" .
  run cudaenv exec printenv CUDAENV_PROMPT NCCL_HOME
  assert_equal "${lines[*]}" "cuda:12.4+nccl2.21 $ROOT/views/12.4.1@my-nccl@_no-tensorrt"
}

@test "an installed component is found without the registry, and counts as cudaenv's own" {
  rm "$ROOT"/*.toml
  cudaenv scan
  cudaenv uninstall nccl-2.27.7-cuda12
  assert_equal "$(ls -A "$ROOT/nccl")" ""
}

@test "an open shell's record is undone, and 'use -' goes back to its earlier component" {
  mapfile -t variables <"$FROZEN/open-shell.env"
  assert_equal "$(env "${variables[@]}" cudaenv exec system -- sh -c 'echo "$NCCL_HOME ${CMAKE_PREFIX_PATH-unset}"')" "/opt/mine unset"
  run env "${variables[@]}" __CUDAENV_SHELL=bash bash -c 'eval "$(cudaenv use - 2>/dev/null)"; echo "$CUDAENV_PROMPT"'
  assert_equal "$output" cuda:12.4+nccl2.21
}

@test "the list of an installed folder's files tells whole from damaged, and cudaenv's from the user's" {
  folder=$ROOT/nccl/nccl-2.27.7-cuda12
  cp "$FROZEN/files.json" "$folder/.cudaenv-files.json"
  run cudaenv install 12.4 --with nccl=2.27
  assert_status 0
  assert_output_has "NCCL 2.27.7 is already installed"
  rm "$folder/lib/libnccl.so"
  run cudaenv install 12.4 --with nccl=2.27
  assert_status 1
  assert_output_has "lib/libnccl.so is missing"
  touch "$folder/lib/libnccl_mine.so"
  cudaenv uninstall nccl-2.27.7-cuda12
  assert_equal "$(find "$folder" -type f -not -name '.cudaenv*')" "$folder/lib/libnccl_mine.so"
}

@test "a lock is followed, and written again as it was" {
  cp -rT "$FROZEN/locked" .
  assert_equal "$(cudaenv sync --json | jq -c '[.cuda, .downloads]')" '["12.4",[]]'
  cudaenv lock
  diff -r "$FROZEN/locked" .
}

@test "the record of a project that is out of reach" {
  mkdir "$ROOT/projects" && cp "$FROZEN/use-record" "$ROOT/projects/0123456789abcdef-0123456789abcdef"
  assert_equal "$(cudaenv list --projects --json | jq -c '.projects[] | [.path, .pin, .uses]')" \
    '["/gone/100% app","12.4, nccl 2.27",["nccl-2.27.7-cuda12"]]'
}

@test "the record of a trusted environment" {
  make_wheels .venv 12.4.127
  cudaenv sync --yes
  record=$(echo "$ROOT"/trusted/*)
  sed "s|@T@|$T|; s|@STAMP@|$(sed -n 2p "$record")|" "$FROZEN/trust-record" | diff - "$record"
}
