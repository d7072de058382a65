#!/usr/bin/env bats
# .cudaversion.lock: writing it, following it, and distrusting it.

load ../support/sandbox
load ../support/installs
load ../support/projects

setup_file() {
  make_shared_mirror
}

setup() {
  enter_with_mirror
  printf '12.4 # ours\ncudnn 9\n' >.cudaversion
}

# Prints a checksum of each file and the target of each link that cudaenv installed.
installed_files() {
  (cd "$1" && find cuda cudnn \( -type f -exec sha256sum {} + \) -o -type l -printf '%p %l\n' | sort)
}

@test "a second user gets the same files, although the source has gained updates" {
  cudaenv sync --yes
  cudaenv lock
  assert_equal "$(pin)" '12.4.1 # ours,cudnn 9.1.0'
  run grep -E "$T|file:|$HOSTNAME" .cudaversion.lock
  assert_status 1
  before=$(cat .cudaversion*)
  mirror_toolkit 12.4.2 12.4.200
  mirror_cudnn 9.1.1 12.4
  CUDAENV_ROOT=$T/second cudaenv sync --locked --yes
  assert_equal "$(installed_files "$T/second")" "$(installed_files "$ROOT")"
  assert_equal "$(cat .cudaversion*)" "$before"
  cudaenv lock
  assert_equal "$(cat .cudaversion*)" "$before"
  cudaenv lock --upgrade
  assert_equal "$(pin)" '12.4.2 # ours,cudnn 9.1.1'
  assert_equal "$(cudaenv sync --yes --json | jq -r '[.downloads[].version] | join(" ")')" '12.4.2 9.1.1'
}

@test "an adopted copy is locked from a source, serves a plain sync, and --locked installs beside it" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  echo 12.4 >.cudaversion
  cudaenv lock
  assert_equal "$(cudaenv sync --json | jq -c .downloads)" '[]'
  run cudaenv sync --locked --yes
  assert_whole_toolkit
  assert_status 0
  assert_output_has 'the pin selects another copy'
  run_printed_cure
  [[ -x $SYS/usr/local/cuda-12.4/bin/nvcc ]]
  assert_equal "$(realpath "$(cudaenv which nvcc)")" "$ROOT/cuda/12.4.1/bin/nvcc"
}

@test "a pin that disagrees with the lock stops sync, and the cure cures it" {
  cudaenv lock
  echo 12.4.1 >.cudaversion
  run cudaenv sync --yes
  assert_refused 'the lock has cuDNN 9.1.0, and the pin does not'
  run_printed_cure
  cudaenv sync --locked --yes
  rm .cudaversion.lock
  run cudaenv sync --locked --yes
  assert_status 1
  run_printed_cure
  cudaenv sync --locked
}

@test "--update writes the pin and the lock from the files, and --locked fails where they differ" {
  mirror_toolkit 12.1.1 12.1.105
  write_uv_lock 12.1.105
  touch op.cu && rm .cudaversion
  cudaenv sync --yes && cudaenv lock
  write_uv_lock 12.4.127
  run cudaenv sync --locked --yes
  assert_status 1
  run_printed_cure
  assert_equal "$(pin) $(grep -E '^(version|profile)' .cudaversion.lock | xargs)" '12.4.1,cudnn none version = 12.4.1 profile = minimal'
  cudaenv sync --locked
  cudaenv sync --update
  assert_equal "$(pin)" '12.4.1,cudnn none'
}

@test "the wheels have no artefact" {
  echo wheels >.cudaversion
  cudaenv lock
  run grep -c artifacts .cudaversion.lock
  assert_equal "$output $(pin)" '0 wheels'
  make_wheels .venv 12.4.127
  cudaenv sync --locked --yes
}

@test "a checksum that differs from the lock's stops the install with nothing changed" {
  cudaenv lock
  mirror_toolkit 12.4.1 12.4.127
  run cudaenv sync --locked --yes
  assert_refused 'the lock has'
  run cudaenv sync --yes
  assert_refused 'the lock has'
}

@test "--locked installs a damaged part again" {
  cudaenv lock && cudaenv sync --locked --yes
  rm "$ROOT/cuda/12.4.1/lib64/libcublas_static.a"
  cudaenv sync --locked --yes
  assert_whole_toolkit
}

@test "a lock cannot choose a package, a path or a source" {
  mkdir "$T/driver" && mirror_add cuda 12.4.1 nvidia_driver 550.54.15 "$T/driver"
  cudaenv lock
  cp .cudaversion.lock "$T/good"
  refused() {
    sed "$1" "$T/good" >.cudaversion.lock
    run cudaenv sync --yes
    assert_refused "$2" && assert_output_lacks secret
  }
  refused "s/libcublas-$PLATFORM-12.4.127/nvidia_driver-$PLATFORM-550.54.15/" 'no part of CUDA 12.4.1'
  refused 's|"libcublas|"../libcublas|' '.cudaversion.lock:'
  refused 's|"libcublas|"https://me:secret@h.example/libcublas|' '.cudaversion.lock:'
  refused 's|^source = .*|url = "https://me:secret@h.example"|' '.cudaversion.lock:'
  refused 's/^format = 1/format = 2/' 'newer cudaenv'
  refused '3i <<<<<<< HEAD' '.cudaversion.lock:3'
  mkdir -p "$ROOT" && echo 'source = ["conda"]' >"$ROOT/config.toml"
  refused '' 'not among your sources'
}

@test "a lock that is a link out of the project is not written through" {
  echo mine >"$T/mine"
  ln -s "$T/mine" .cudaversion.lock
  run cudaenv lock
  assert_status 1
  assert_equal "$(<"$T/mine")" mine
}

@test "the recipe for GitHub Actions gives later steps the locked nvcc and the wheels" {
  write_uv_lock 12.4.127
  printf '12.4\ncudnn none\n' >.cudaversion
  cudaenv lock
  make_wheels .venv 12.4.127
  export GITHUB_ENV=$T/env GITHUB_PATH=$T/path
  touch "$GITHUB_ENV" "$GITHUB_PATH"
  eval "$(sed -n 's/^ *- run: \(cudaenv .*\)/\1/p' "$REPO/docs/clusters-and-ci.md")"
  assert_equal "$(realpath "$(tail -1 "$GITHUB_PATH")/nvcc")" "$ROOT/cuda/12.4.1/bin/nvcc"
  [[ -f $(tail -1 "$GITHUB_PATH")/../include/cublas_v2.h ]]
}
