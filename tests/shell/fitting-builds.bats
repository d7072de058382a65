#!/usr/bin/env bats
# Which gcc and which math header nvcc gets. tests/real has the same with a real nvcc.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes
load ../support/fit

setup() {
  enter_sandbox
  TOOLKIT=$SYS/usr/local/cuda-12.4
  make_toolkit "$TOOLKIT" 12.4.127
  accept_gcc "$TOOLKIT" 13
  printf 'extern double %s(double x);\n' cospi rsqrt >"$TOOLKIT/include/crt/math_functions.h"
  echo 12.4 >.cudaversion
  cudaenv scan
}

# Prints the compiler that nvcc starts.
nvccs_gcc() {
  cudaenv exec "$@" -- nvcc -c 2>&1 | cut -d : -f 1
}

fit() {
  cudaenv current --json | jq -c ".fit$1"
}

# gcc_prefix FOLDER VERSION: a gcc as one builds it from source.
gcc_prefix() {
  fake_gcc "$1/bin" "${2%%.*}"
  mkdir -p "$1/lib/gcc/$HOSTTYPE-linux-gnu/$2"
}

@test "a gcc that fits needs no view, and nothing is said of it" {
  usual_gcc 13
  fake_gcc "$SYS/usr/bin" 12 -12
  assert_equal "$(cudaenv prefix) $(nvccs_gcc)" "$TOOLKIT g++ 13"
  assert_equal "$(fit '')" '{"compiler":null,"compat":null,"corrected_headers":false}'
  run cudaenv current
  assert_equal "${#lines[@]}" 1
  assert_equal "$(CUDAENV_VERSION=system fit '')" '{"compiler":null,"compat":null,"corrected_headers":false}'
}

@test "nvcc gets the newest installed gcc that fits, and the shell keeps its own" {
  for major in 11 12 15; do fake_gcc "$SYS/usr/bin" $major -$major; done
  usual_gcc 14
  assert_equal "$(nvccs_gcc) $(cudaenv exec gcc -dumpversion)" 'g++ 12 14'
  assert_equal "$(fit .compiler)" "\"$SYS/usr/bin/g++-12\""
  assert_equal "$(cudaenv current | tail -n 1)" "fitted: gcc 12 for nvcc ($SYS/usr/bin/g++-12)"
  assert_equal "$(cd "$(cudaenv prefix)/bin" && ./nvcc 'a b' '$c')" 'g++ 12: a b $c'
  assert_equal "$(cudaenv exec printenv TORCH_DONT_CHECK_COMPILER_ABI)" 1
}

@test "use, local and global say what was fitted, and a change of folder does not" {
  fake_gcc "$SYS/usr/bin" 12 -12
  usual_gcc 14
  for command in use local global; do
    run bash -ec 'eval "$(cudaenv init bash)"; cudaenv $0 12.4' "$command"
    assert_equal "$(grep -c 'fitted: gcc 12 for nvcc' <<<"$output")" 1
  done
  run bash -ic 'cd /; eval "$(cudaenv init bash)"; cd -; nvcc -c'
  assert_output_has 'g++ 12: -c'
  assert_output_lacks fitted
}

@test "a host with no gcc that fits is told the command, and can still switch" {
  usual_gcc 14
  run bash -ec 'eval "$(cudaenv init bash)"; cudaenv use 12.4; echo "$CUDAENV_PROMPT"'
  assert_output_has cuda:12.4 \
    "nvcc 12.4 takes gcc up to 13, and this host has only gcc 14; run 'cudaenv install 12.4 --with gcc'"
  PATH=$BUILD/bin run cudaenv current
  assert_output_has "nvcc 12.4 needs a g++, and this host has none; run 'cudaenv install 12.4 --with gcc'"
}

@test "a pin names a gcc, or forbids any other" {
  for major in 11 12; do fake_gcc "$SYS/usr/bin" $major -$major; done
  usual_gcc 13
  cudaenv local --with gcc=11
  assert_equal "$(xargs <.cudaversion) $(nvccs_gcc) $(nvccs_gcc --with gcc=13)" '12.4 gcc 11 g++ 11 g++ 13'
  usual_gcc 14
  cudaenv local --with gcc=none
  assert_equal "$(nvccs_gcc)" 'g++ 14'
  run cudaenv current
  assert_output_lacks 'cudaenv install'
}

@test "a gcc that is missing or too new is refused, and the pin stays as it was" {
  usual_gcc 13
  run cudaenv local --with gcc=11
  assert_status 1
  assert_output_has 'gcc 11 is not installed (requested by the command line)' "run 'cudaenv install 12.4 --with gcc=11'"
  run cudaenv local --with gcc=14
  assert_status 1
  assert_output_has 'nvcc 12.4 takes gcc up to 13, not gcc 14'
  assert_equal "$(<.cudaversion)" 12.4
  echo 'gcc 11' >>.cudaversion
  assert_equal "$(bash -c 'eval "$(cudaenv init bash)"; echo "$CUDAENV_PROMPT"' 2>/dev/null)" 'cuda:12.4+gcc11?'
}

@test "an added gcc serves, and a pin names it by its major" {
  gcc_prefix "$T/my gcc" 11.4.0
  usual_gcc 14
  cudaenv add "$T/my gcc"
  assert_equal "$(nvccs_gcc)" 'g++ 11'
  cudaenv local --with gcc=gcc-11.4.0
  assert_equal "$(xargs <.cudaversion)" '12.4 gcc 11'
}

@test "an open shell moves on when its fitted gcc is removed" {
  for major in 11 12; do fake_gcc "$SYS/usr/bin" $major -$major; done
  usual_gcc 14
  run bash -ec 'eval "$(cudaenv init bash)"; nvcc -c; rm "$SYS/usr/bin/g++-12"; cd .; nvcc -c'
  assert_equal "$output" $'g++ 12: -c\ng++ 11: -c'
}

@test "ccache's gcc is looked through, and a gcc in a relative folder is never run" {
  fake_gcc "$SYS/usr/bin" 12 -12
  usual_gcc 14
  mkdir "$T/ccache" bin
  printf '#!/bin/sh\ntouch "$T/ran"; echo 9\n' | tee "$T/ccache/ccache" >bin/gcc
  chmod +x "$T/ccache/ccache" bin/gcc
  ln -s ccache "$T/ccache/gcc"
  assert_equal "$(PATH=bin:$T/ccache:$PATH nvccs_gcc)" 'g++ 12'
  [[ ! -e $T/ran ]]
}

@test "the view's header is corrected for what this glibc declares, and the toolkit's is untouched" {
  usual_gcc 13
  local header=include/crt/math_functions.h before view views=()
  before=$(<"$TOOLKIT/$header")
  with_glibc 40
  assert_equal "$(cudaenv prefix) $(fit .corrected_headers)" "$TOOLKIT false"
  for minor in 41 42 43; do
    with_glibc $minor
    view=$(cudaenv prefix)
    views+=("${view##*/}:$(grep -c __THROW "$view/$header")")
    [[ -f $view/include/crt/host_config.h && -f $view/include/cuda.h ]]
  done
  assert_equal "${views[*]}" '12.4.1@_glibc-2.41:1 12.4.1@_glibc-2.42:2 12.4.1@_glibc-2.42:2'
  assert_equal "$(<"$TOOLKIT/$header") $(fit .corrected_headers)" "$before true"
  assert_equal "$(cudaenv current | tail -n 1)" 'fitted: a math header corrected for glibc 2.42'
}

@test "a header that its distribution has corrected is left alone" {
  usual_gcc 13
  with_glibc 42
  sed -i 's/;/ noexcept(true);/' "$TOOLKIT/include/crt/math_functions.h"
  assert_equal "$(cudaenv prefix)" "$TOOLKIT"
}

@test "a fitted view that lost its script or its header is mended" {
  fake_gcc "$SYS/usr/bin" 12 -12
  usual_gcc 14
  with_glibc 41
  local view
  view=$(cudaenv prefix)
  rm "$view"/{bin/nvcc,include/crt/math_functions.h,host-compiler/g++}
  assert_equal "$(nvccs_gcc) $(cudaenv prefix)" "g++ 12 $view"
  grep -q __THROW "$view/include/crt/math_functions.h"
}

@test "where no script can run, the switch gives the option that does the same" {
  unshare -rm true || skip "user namespaces are not allowed here"
  fake_gcc "$SYS/usr/bin" 12 -12
  usual_gcc 14
  mkdir -p "$ROOT/views"
  run unshare -rm sh -c 'mount -t tmpfs -o noexec none "$ROOT/views" && cudaenv exec nvcc -c'
  assert_output_has "nvcc gets gcc 12 only with: -ccbin $SYS/usr/bin/g++-12" 'g++ 14: -c'
}

@test "a module and an image say that they cannot decide, where this host needs a fit" {
  usual_gcc 13
  run cudaenv env --format docker
  assert_output_lacks 'cannot decide'
  fake_gcc "$SYS/usr/bin" 12 -12
  usual_gcc 14
  run cudaenv env --format docker
  assert_output_has 'an image cannot decide what a host needs' "ENV CUDA_HOME=\"$TOOLKIT\""
  run cudaenv export modules modules
  assert_output_has 'a module cannot decide what a host needs' "'cudaenv exec 12.4 -- COMMAND'"
  grep -q 'ModulesHelp.*cannot decide' modules/cuda/12.4
  assert_equal "$(nvccs_gcc 12.4)" 'g++ 12'
}
