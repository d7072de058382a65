#!/usr/bin/env bats
# What takes the disk, who uses it, and deleting the rest.

load ../support/sandbox
load ../support/installs
load ../support/projects

setup_file() {
  make_shared_mirror
  MIRROR=$BATS_FILE_TMPDIR/mirror mirror_toolkit 12.1.1 12.1.105
}

setup() {
  enter_with_mirror
  cudaenv install 12.4 --cudnn 9 --yes
  cudaenv install 12.1 --yes
}

prunable() {
  cudaenv prune --dry-run 2>/dev/null | cut -d ' ' -f 1 | xargs
}

pin_project() {
  mkdir "$T/app" && (cd "$T/app" && cudaenv local "$@")
}

@test "it deletes what nothing uses, after consent, and nothing that it did not install" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  pin_project 12.4 --cudnn none
  cudaenv scan
  run cudaenv prune
  assert_status 1
  assert_equal "$(prunable)" '12.1.1 cudnn-9.1.0-cuda12'
  cudaenv prune --yes
  assert_equal "$(installed_folders) / $(registered)" '12.4.1 / 11.8.0 12.4.1'
  run cudaenv prune
  assert_status 0
}

@test "a project keeps what its pin selects now, with a cuDNN that it does not name" {
  pin_project 12.4
  assert_equal "$(prunable)" 12.1.1
  echo 12.1 >"$T/app/.cudaversion"
  assert_equal "$(prunable)" 12.4.1
  rm "$T/app/.cudaversion"
  assert_equal "$(prunable)" '12.1.1 12.4.1 cudnn-9.1.0-cuda12'
}

@test "a project that is out of reach or broken still counts, until it is forgotten" {
  pin_project 12.4
  echo '<<<<<<< HEAD' >"$T/app/.cudaversion"
  assert_equal "$(prunable)" 12.1.1
  run cudaenv prune --dry-run
  assert_output_lacks 'out of reach' --forget
  mv "$T/app" "$T/unmounted"
  run cudaenv prune --yes
  assert_equal "$(installed_folders)" '12.4.1 cudnn-9.1.0-cuda12'
  run_printed_cure
  assert_equal "$(prunable)" '12.4.1 cudnn-9.1.0-cuda12'
}

@test "a default, this shell, the system link and a module are users" {
  cudaenv global 12.4
  assert_equal "$(prunable)" 12.1.1
  assert_equal "$(CUDAENV_VERSION=12.1 prunable)" ''
  cudaenv global --unset
  ln -s "$ROOT/cuda/12.1.1" "$SYS/usr/local/cuda"
  assert_equal "$(prunable)" '12.4.1 cudnn-9.1.0-cuda12'
  cudaenv export modules modules
  assert_equal "$(prunable)" ''
  rm modules/cuda/*
  assert_equal "$(prunable)" '12.4.1 cudnn-9.1.0-cuda12'
}

@test "what release 1.0 installed, and a site's installs, are listed and left" {
  as_by_release_1_0 "$ROOT/cuda/12.1.1"
  CUDAENV_SITE=$ROOT cudaenv prune --yes
  CUDAENV_SITE=$ROOT CUDAENV_ROOT=$T/user cudaenv prune --yes
  assert_equal "$(installed_folders)" '12.1.1 12.4.1 cudnn-9.1.0-cuda12'
  run cudaenv prune --yes
  assert_output_has 'installed before projects were recorded'
  assert_equal "$(installed_folders)" 12.1.1
  run_printed_cure
  assert_equal "$(installed_folders)" ''
}

@test "list shows sizes and users" {
  pin_project 12.4
  run cudaenv list --size --projects
  [[ $output =~ 12\.4\.1\ +[0-9]+\ [kK]B\ +$T/app ]]
  assert_output_has 'nothing known' total '12.4.1, cudnn-9.1.0-cuda12'
  assert_equal "$(cudaenv list --size --json | jq -c '.installs | map([.name, .bytes > 300000, .prunable])[:2]')" '[["12.1.1",true,true],["12.4.1",true,false]]'
  assert_equal "$(cudaenv list --projects --json | jq -c '.projects | map([.path, .pin, .reachable])')" "[[\"$T/app\",\"12.4\",true]]"
}
