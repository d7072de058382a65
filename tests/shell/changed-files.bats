#!/usr/bin/env bats
# The disk outranks the registry: entries that were upgraded, replaced or damaged after they were registered.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes
load ../support/kinds

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-12.4 CUDNN=$SYS/opt/cudnn
  make_toolkit "$CUDA" 12.4.127
  make_toolkit "$SYS/usr/local/cuda-12.1" 12.1.105
  make_cudnn "$CUDNN" 9.2.0 12.4
  make_cudnn "$SYS/opt/cudnn-old" 8.9.7 12.4
  cudaenv scan 2>/dev/null
  echo 12 >.cudaversion
}

# Prints the prompt's text that a program gets, after any message.
selected() {
  cudaenv exec "$@" -- printenv CUDAENV_PROMPT 2>&1
}

assert_refused() {
  run cudaenv exec true
  assert_status 1
  assert_output_has "$@"
}

@test "a cuDNN that is upgraded or downgraded in place is read again" {
  cudaenv prefix
  rm -r "$CUDNN" && make_cudnn "$CUDNN" 9.4.0 12.4
  run selected
  assert_output_has "cuDNN 9.4.0 has replaced 9.2.0 in $CUDNN. Modules" cuda:12.4+cudnn9.4
  for version in 9.3.0 9.1.0 9.3.0; do
    rm -rf "$CUDNN" "${ROOT:?}/views"
    make_cudnn "$CUDNN" "$version" 12.4
    assert_equal "$(selected)" "cuda:12.4+cudnn${version%.0}"
    assert_equal "$(selected --cudnn 9)" "cuda:12.4+cudnn${version%.0}"
  done
  run selected --cudnn 9.2
  assert_output_has "cuDNN 9.2.0 (requested by the command line) is registered at $CUDNN, but that is now cuDNN 9.3.0"
}

@test "a cuDNN that is copied over an older one takes over, and the older one does not get its header" {
  make_cudnn "$CUDNN" 9.3.0 12.4
  assert_equal "$(selected)" cuda:12.4+cudnn9.3
  [[ ! -e $(cudaenv prefix --cudnn 9.2)/include/cudnn_version.h ]]
}

@test "a copy that is replaced by its build for another CUDA is no longer taken for this one" {
  touch -d yesterday "$CUDNN"/lib64/*
  assert_equal "$(selected)" cuda:12.4+cudnn9.2
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  make_cudnn "$CUDNN" 9.2.0 11.8
  run selected --cudnn 9
  assert_output_has 'cuDNN 9.2.0 is built for CUDA 11, not 12.4'
  assert_equal "$(selected 11.8)" cuda:11.8+cudnn9.2
  assert_equal "$(cudaenv list --json | jq -r '.cudnn[1].name')" cudnn-9.2.0-cuda11
}

@test "a component of any kind that is upgraded in place is read again" {
  check() {
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
    make_component "$T/copy" "$OLD" 12.4
    make_component "$T/other" "$OLD" 12.4
    cudaenv add "$T/copy" && cudaenv add "$T/other"
    rm -r "$T/copy"
    make_component "$T/copy" "$NEW" 12.4
    assert_equal "$(loaded_file 12.4 --with "$KIND")" "$T/copy/lib/$LIBRARY.so.$NEW"
  }
  for_each_kind check
}

@test "a toolkit that is upgraded in place is read again, also under a name of the user's or the site's" {
  upgrade() { rm -r "$1" && make_toolkit "$1" 12.6.77; }
  upgrade "$CUDA"
  assert_equal "$(selected --cudnn none)" cuda:12.6
  for root in "$ROOT" "$SYS/opt/cudaenv"; do
    name=in-${root//[^a-z]/}
    make_toolkit "$T/$name" 12.4.99
    CUDAENV_ROOT=$root cudaenv add "$T/$name" --name "$name"
    upgrade "$T/$name"
    assert_equal "$(selected "$name" --cudnn none)" cuda:12.6
  done
}

@test "a damaged toolkit is refused, before and after a scan, and no other takes its place" {
  cp -a "$CUDA" "$T/whole"
  for case in 'rm lib64/libcudart*:has lost its libcudart' 'rm lib64/libcudart.so.12:has lost its libcudart.so.12' \
    'rm -r bin lib64/*:has neither nvcc nor libcudart left'; do
    (cd "$CUDA" && eval "${case%:*}")
    assert_refused "CUDA 12.4.1 (requested by $PWD/.cudaversion) is registered at $CUDA, but ${case#*:}"
    cudaenv scan
    assert_refused "${case#*:}"
    run cudaenv list
    assert_output_has "damaged: ${case#*:}"
    for command in 'verify' 'local 12'; do
      # shellcheck disable=SC2086 # they may be several
      run cudaenv $command
      assert_status 3
      assert_output_has "${case#*:}"
    done
    run cudaenv doctor
    assert_output_has selection-unmet "${case#*:}"
    rm -r "$CUDA" && cp -a "$T/whole" "$CUDA"
    assert_equal "$(selected)" cuda:12.4+cudnn9.2
  done
  rm "$CUDA"/lib64/libcudart*
  assert_refused "run 'cudaenv remove 12.4.1'"
  cudaenv remove 12.4.1
  assert_equal "$(selected)" cuda:12.1+cudnn9.2
}

@test "a toolkit whose runtime was overwritten by another's is refused" {
  echo '{"cuda": {"version": "12.4.1"}}' >"$CUDA/version.json"
  fake_runtime "$CUDA/lib64" 12.6.77
  assert_refused 'its libcudart is now that of CUDA 12.6'
}

@test "another nvcc never runs in the place of one that was lost" {
  mkdir "$T/usr" && fake_nvcc "$T/usr/bin" 11.5.119
  chmod -x "$CUDA/bin/nvcc"
  PATH=$PATH:$T/usr/bin assert_refused "so $T/usr/bin/nvcc would run in its place"
  eval "${output##*run: }"
  output=$(PATH=$PATH:$T/usr/bin cudaenv exec nvcc) assert_output_has 'release 12.4'

  rm "$CUDA/bin/nvcc"
  cudaenv scan
  assert_equal "$(selected)" cuda:12.4+cudnn9.2 # as on a node with just the runtime
  PATH=$PATH:$T/usr/bin
  assert_refused 'is gone or cannot be run'
  eval "${output##*with: }"
  run cudaenv exec 12.4 -- true
  assert_status 0
  assert_output_has "nvcc is another toolkit's: $T/usr/bin/nvcc"
  run cudaenv exec 12.4 -- nvcc
  assert_status 1
  assert_output_lacks release
}

@test "an nvcc that was replaced or emptied is refused, but a conda environment may mix releases" {
  touch -d yesterday "$CUDA/bin/nvcc"
  assert_equal "$(selected)" cuda:12.4+cudnn9.2
  fake_nvcc "$CUDA/bin" 12.1.105
  assert_refused "the nvcc of CUDA 12.4.1 at $CUDA is that of CUDA 12.1"
  run cudaenv verify
  assert_status 3
  : >"$CUDA/bin/nvcc"
  assert_refused "the nvcc of CUDA 12.4.1 at $CUDA is empty"
  fake_nvcc "$CUDA/bin" 12.1.105
  mkdir "$CUDA/conda-meta"
  run selected
  assert_output_has "warning: the nvcc of CUDA 12.4.1 at $CUDA is that of CUDA 12.1" cuda:12.4
}

@test "the selection's headers go before another copy's in the system's folders, or their loss is said" {
  printf '#include <cudnn.h>\n#include <cuda.h>\nCUDNN_MINOR CUDA_VERSION\n' >versions.cpp
  versions() { cudaenv exec -- c++ -E -P -idirafter "$SYS/usr/include" versions.cpp 2>&1; }
  assert_equal "$(cudaenv exec -- printenv CPLUS_INCLUDE_PATH)" ''
  make_cudnn "$SYS/usr" 9.1.0 12.4 lib
  fake_headers "$SYS/usr/include" 11.5.117
  assert_equal "$(versions)" '2 12040'
  rm -r "$CUDNN/include"
  run versions
  assert_output_has "cuDNN 9.2.0 has no headers here, so a build would take $SYS/usr/include/cudnn_version.h"
}

@test "a toolkit that has moved gets its name back by the commands in the hint" {
  cudaenv add "$CUDA" --name prod
  mv "$CUDA" "$T/moved"
  run selected prod
  assert_output_has "run 'cudaenv remove prod' and then 'cudaenv add PATH --name prod'"
  cudaenv remove prod && cudaenv add "$T/moved" --name prod
  assert_equal "$(selected prod)" cuda:12.4+cudnn9.2
}

@test "a pin or a default that is a link to nothing selects nothing else in its place" {
  mkdir inner && cd inner
  for file in "$PWD/.cudaversion" "$ROOT/version"; do
    ln -s nowhere "$file"
    assert_refused "$file is a link to nowhere, which cannot be found"
    rm "$file"
    cd "$T"
  done
}

@test "a damaged cuDNN is refused, and no other takes its place" {
  rm "$CUDNN/lib64/libcudnn_ops.so.9.2.0"
  assert_refused "cuDNN 9.2.0 at $CUDNN has lost its libcudnn_ops.so"
  rm "$CUDNN"/lib64/libcudnn_ops.*
  assert_refused "cuDNN 9.2.0 at $CUDNN has lost its libcudnn_ops.so.9"
  rm "$CUDNN/lib64/libcudnn.so.9.2.0"
  assert_refused "is registered at $CUDNN, but has lost its libcudnn.so.9.2.0" "run 'cudaenv remove cudnn-9.2.0-cuda12'"
  assert_equal "$(selected --cudnn 8) $(selected --cudnn none)" 'cuda:12.4+cudnn8.9 cuda:12.4'
  cudaenv remove cudnn-9.2.0-cuda12
  assert_equal "$(selected)" cuda:12.4+cudnn8.9

  make_cudnn "$CUDA" 8.8.0 12.0
  cudaenv scan
  rm "$CUDA/lib64/libcudnn.so.8.8.0"
  assert_refused "cuDNN 8.8.0 (requested by $PWD/.cudaversion) is registered at $CUDA, but has lost"
}

@test "an entry that this host lacks is passed over aloud, until it is removed" {
  rm -r "$CUDA" "$CUDNN"
  run selected
  assert_output_has "CUDA 12.4.1 is registered at $CUDA, but is not there on this host, so CUDA 12.1.1 is selected" \
    'so cuDNN 8.9.7 is selected' "run 'cudaenv remove 12.4.1'" "run 'cudaenv remove cudnn-9.2.0-cuda12'"
  cudaenv remove 12.4.1 && cudaenv remove cudnn-9.2.0-cuda12
  assert_equal "$(selected)" cuda:12.1+cudnn8.9
  rm -r "$SYS/opt/cudnn-old"
  run selected
  assert_output_has 'so no cuDNN is selected'
}

@test "an open shell notices at its next prompt" {
  export -f make_cudnn fake_versioned fake_library
  run bash --norc -i <<END
eval "\$(cudaenv init bash)"
rm -r $CUDNN; make_cudnn $CUDNN 9.3.0 12.4
echo "upgraded: \$CUDAENV_PROMPT"
mv $CUDA/lib64/libcudart.so.12 $T
echo "damaged: \$CUDAENV_PROMPT"
mv $T/libcudart.so.12 $CUDA/lib64; cudaenv scan
echo "mended: \$CUDAENV_PROMPT"
END
  assert_output_has 'upgraded: cuda:12.4+cudnn9.3' 'damaged: cuda:12?' 'mended: cuda:12.4+cudnn9.3'
}
