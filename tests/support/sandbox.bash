# shellcheck shell=bash
# What every end-to-end test starts from: a private home and sysroot, a plain PATH, and no way to the network.

REPO=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${CUDAENV_BUILD:-$REPO/build}
TEST_CACHE=${CUDAENV_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cudaenv-tests}
OUTER_PATH=${OUTER_PATH:-$PATH}
OUTER_HOME=${OUTER_HOME:-$HOME}
export REPO BUILD TEST_CACHE OUTER_PATH OUTER_HOME CUDAENV_TEST_CACHE=$TEST_CACHE CUDAENV_BUILD=$BUILD

# Sets T to the test's own folder and SYS to its sysroot, and moves to $T/work.
enter_sandbox() {
  local name
  T=$(realpath "${1:-$BATS_TEST_TMPDIR}")
  SYS=$T/sys
  for name in $(compgen -e); do
    case $name in
    CUDAENV_BUILD | CUDAENV_TEST_*) ;;
    CUDA* | CUDNN* | __CUDAENV* | CONDA_* | XDG_* | XLA_FLAGS | *LIBRARY_PATH | PKG_CONFIG_PATH | CPATH | VIRTUAL_ENV | \
      KUBERNETES_SERVICE_HOST | APPTAINER_CONTAINER | NVIDIA_DRIVER_CAPABILITIES | \
      UV_PROJECT_ENVIRONMENT | LOADEDMODULES | DIRENV_* | NO_COLOR | ZDOTDIR | TMUX) unset "$name" ;;
    esac
  done
  export T SYS HOME=$T/home TMPDIR=$T/tmp PATH=$BUILD/bin:/usr/bin:/bin LANG=C.UTF-8
  export CUDAENV_SYSROOT=$SYS CUDAENV_MIRROR=file://$T/mirror CUDAENV_VERIFY=off
  export ROOT=$HOME/.local/share/cudaenv
  mkdir -p "$HOME" "$TMPDIR" "$SYS/usr/local" "$T/work"
  cd "$T/work" || return
}

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

assert_equal() {
  [[ $1 == "$2" ]] || fail "expected: $2" "  actual: $1"
}

# These three judge the last `run`.
# shellcheck disable=SC2154 # bats sets status and output
assert_status() {
  ((status == $1)) || fail "expected status $1, got $status" "$output"
}

assert_output_has() {
  local part
  for part in "$@"; do
    [[ $output == *"$part"* ]] || fail "expected to find: $part" "in: $output" || return
  done
}

assert_output_lacks() {
  [[ $output != *"$1"* ]] || fail "did not expect: $1" "in: $output"
}

# A sanitizer links its own library, reserves terabytes of addresses, and cannot look for leaks under a tracer.
skip_if_sanitized() {
  ! grep -q '^CUDAENV_SANITIZE:STRING=.' "$BUILD/CMakeCache.txt" 2>/dev/null || skip "this build has a sanitizer"
}

needs_strace() {
  skip_if_sanitized
  strace -o /dev/null true || skip "strace cannot run here"
}
