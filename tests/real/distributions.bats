#!/usr/bin/env bats
# Real roots of newer Debians, entered as a user without root and with no CUDA.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/real
load ../support/user
load ../support/program

setup() {
  enter_open_sandbox
  unshare -m true || skip 'needs mount namespaces'
  unset CUDAENV_SYSROOT CUDAENV_VERIFY PIP_FIND_LINKS
  cp -r "$BUILD"/{bin,libexec} "$T"
  cp "$(PATH=$OUTER_PATH command -v micromamba)" "$T/bin"
  write_program
}

teardown() {
  leave_open_sandbox
}

# in_debian SCRIPT: runs it in $DEBIAN, with this machine's way to the package registries.
in_debian() {
  SCRIPT=$1 DEBIAN=$DEBIAN NOBODY=$NOBODY PATH=$T/bin:$PATH:/usr/sbin unshare -m bash -ec '
    mount -t tmpfs none "$DEBIAN/tmp"
    mkdir "$DEBIAN$T"
    for path in "$T" /proc /dev /etc/ssl/certs /etc/resolv.conf; do mount --rbind "$path" "$DEBIAN$path"; done
    exec chroot --userspec="$NOBODY:$NOBODY" --groups= "$DEBIAN" env -C "$PWD" bash -ec "$SCRIPT"'
}

debian_13() {
  DEBIAN=$(real_debian trixie g++ make cmake python3-pip)
  assert_equal "$(in_debian 'echo $(id -u) $(getconf GNU_LIBC_VERSION) $(gcc -dumpversion) $(type -P nvcc)')" \
    "$NOBODY glibc 2.41 14"
}

@test "on Debian 13 one install gives a CUDA 12.4 that builds" {
  debian_13
  run in_debian 'cudaenv install 12.4 --from conda --with gcc --profile minimal --yes'
  assert_status 0
  assert_output_has 'fitted: gcc 13 for nvcc' 'a math header corrected for glibc 2.41'
  assert_equal "$(in_debian 'cudaenv exec 12.4 -- bash -c build_in_every_way')" '12040 gcc 13 3'
  in_debian 'CUDAENV_VERSION=12.4 cudaenv exec cudaenv doctor && cudaenv verify 12.4 --full'
}

@test "on Debian 13 pip gives a CUDA 13 that builds with the system's gcc" {
  debian_13
  rm "$T/bin/micromamba"
  in_debian 'cudaenv install 13.0 --from pip --profile minimal --yes'
  assert_equal "$(in_debian 'cudaenv exec 13.0 -- bash -c build_in_every_way')" '13000 gcc 14 3'
}

# builds_only_when_corrected TOOLKIT FUNCTION OUTPUT: with the system's gcc and C library, which clashes over FUNCTION.
builds_only_when_corrected() {
  cp -a "$1" "$T/toolkit"
  local before
  before=$(find "$T/toolkit" -name 'math_functions.h*' -type f -exec cksum {} +)
  in_debian 'cudaenv add "$T/toolkit" --name it'
  run in_debian '"$(find "$T/toolkit" -path "*/bin/nvcc" -type f)" -ccbin g++-13 -c main.cu'
  assert_output_has "exception specification is incompatible with that of previous function \"$2\""
  assert_equal "$(in_debian 'cudaenv exec it -- bash -c build_in_every_way 2>log')" "$3"
  run grep -i warning log
  assert_status 1
  assert_equal "$(in_debian 'CUDAENV_VERSION=it cudaenv current --json' | jq .fit.corrected_headers)" true
  assert_equal "$(find "$T/toolkit" -name 'math_functions.h*' -type f -exec cksum {} +)" "$before"
}

@test "a glibc after 2.41 stops CUDA 12.4 with any gcc of its own, until the header is corrected" {
  DEBIAN=$(real_debian testing g++ g++-13 make cmake)
  builds_only_when_corrected "$(real_toolkit 12.4)" cospi '12040 gcc 13 3'
}

@test "the rsqrt of glibc 2.42 stops CUDA 13.0 too, until the header is corrected" {
  DEBIAN=$(real_debian testing g++ g++-13 make cmake)
  builds_only_when_corrected "$(echo "$(real_wheels_13)"/lib/*/site-packages/nvidia/cu13)" rsqrt '13000 gcc 13 3'
}
