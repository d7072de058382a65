#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # each test has its own environment

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  unset JUPYTER_DATA_DIR
  OLD=$SYS/usr/local/cuda-11.8 NEW=$SYS/usr/local/cuda-12.4
  make_toolkit "$OLD" 11.8.89
  make_toolkit "$NEW" 12.4.127
  KERNEL=$HOME/.local/share/jupyter/kernels/cudaenv/kernel.json
}

# A venv with a cuBLAS wheel, whose "python" prints its library path.
make_venv() {
  mkdir -p "$1"/{bin,lib/python3.11/site-packages/{nvidia/cublas/lib,nvidia_cublas_cu12-12.4.5.8.dist-info}}
  touch "$1/pyvenv.cfg"
  printf '#!/bin/sh\necho "$LD_LIBRARY_PATH"\n' >"$T/interpreter"
  chmod +x "$T/interpreter"
  ln -s "$T/interpreter" "$1/bin/python3"
}

@test "each toolkit gets a module, and the best of a series gets the short name" {
  make_toolkit "$T/earlier" 12.4.99
  cudaenv add "$T/earlier" --name earlier
  run cudaenv export modules mods
  assert_status 0
  assert_output_has "cuda/11.8" "module use $PWD/mods"
  assert_equal "$(cd mods && echo cuda/*)" "cuda/11.8 cuda/12.4 cuda/earlier"
  grep -Fx "setenv CUDA_HOME {$NEW}" mods/cuda/12.4
  grep -Fx "conflict cuda" mods/cuda/12.4
}

@test "modules hold nothing of this shell, its pin, its Python or its compiler" {
  cudaenv export modules plain
  make_venv "$T/venv"
  make_cudnn "$T/venv/lib/python3.11/site-packages/nvidia/cudnn" 9.1.0 12.4 lib
  cudaenv add "$T/venv/lib/python3.11/site-packages/nvidia/cudnn"
  mkdir -p "$NEW/include/crt"
  echo '#if __GNUC__ > 7' >"$NEW/include/crt/host_config.h"
  install -D /bin/true "$SYS/usr/bin/gcc-7" && install /bin/true "$SYS/usr/bin/g++-7"
  [[ -e $(cudaenv prefix 12.4 --cudnn none)/host-compiler ]]
  printf '12.4\npreset compiler-paths\nenv CUDA_VISIBLE_DEVICES=1\n' >.cudaversion
  VIRTUAL_ENV=$T/venv LD_LIBRARY_PATH=/opt/mine run cudaenv exec cudaenv export modules busy
  assert_output_has "belongs to one Python environment"
  diff -r plain busy
}

@test "a file that cudaenv did not write stops the export before anything is written" {
  mkdir -p mods/cuda
  for name in 12.4 12.4.lua; do
    echo "#%Module the site's own" >"mods/cuda/$name"
    run cudaenv export modules mods
    assert_status 1
    assert_output_has "mods/cuda/$name is not a file that cudaenv wrote"
    assert_equal "$(cat mods/cuda/*)" "#%Module the site's own"
    rm "mods/cuda/$name"
  done
}

@test "a later export drops what was removed, and keeps others' files and what is only absent here" {
  make_toolkit "$T/elsewhere" 11.2.152
  cudaenv add "$T/elsewhere"
  cudaenv export modules mods
  echo "#%Module" >mods/cuda/9.0
  rm -r "$T/elsewhere"
  cudaenv remove 11.8
  run cudaenv export modules mods
  assert_output_has "removed cuda/11.8" "is not on this host"
  assert_equal "$(cd mods/cuda && echo *)" "11.2 12.4 9.0"
}

@test "a path that a modulefile cannot quote is refused" {
  for name in 'a}b' 'a"b' 'a\b' é; do
    make_toolkit "$T/$name" 13.0.96
    cudaenv add "$T/$name" --name odd
    run cudaenv export modules mods
    assert_status 1
    assert_output_has "a modulefile cannot quote"
    [[ ! -e mods ]]
    cudaenv remove odd
  done
}

@test "export says what it needs" {
  for words in "" modules "modules mods --name x" "jupyter folder" "jupyter --name ../x" lmod; do
    # shellcheck disable=SC2086
    run cudaenv export $words
    assert_status 2
  done
  run cudaenv export jupyter --python ./missing
  assert_status 1
  rm -r "$OLD" "$NEW"
  run cudaenv export modules mods
  assert_output_has "there is no CUDA toolkit"
}

@test "the kernel follows the pin, with its own venv's wheels in front" {
  make_venv "$T/venv"
  PATH=$T/venv/bin:$PATH run cudaenv export jupyter
  assert_output_has "$KERNEL" "has no ipykernel"
  mapfile -t command < <(jq -r '(.env | to_entries[] | "\(.key)=\(.value)"), .argv[]' "$KERNEL")
  [[ ${command[*]} == *" exec -- $T/venv/bin/python3 -m ipykernel_launcher -f {connection_file}" ]]
  echo 11.8 >.cudaversion
  assert_equal "$(env "${command[@]}")" "$OLD/lib64"
  echo 12.4 >.cudaversion
  assert_equal "$(env "${command[@]}")" "$T/venv/lib/python3.11/site-packages/nvidia/cublas/lib:$NEW/lib64"
}

@test "the kernel remembers a root that was named, in Jupyter's quoting" {
  CUDAENV_ROOT=$T/'$root' JUPYTER_DATA_DIR=$T/jupyter cudaenv export jupyter --python /bin/sh --name Mine
  assert_equal "$(jq -r .env.CUDAENV_ROOT "$T/jupyter/kernels/mine/kernel.json")" "$T/"'$$root'
}

@test "our kernel is replaced, and another's never" {
  cudaenv export jupyter --python /bin/sh
  cudaenv export jupyter --python /bin/true
  assert_equal "$(jq -r '.argv[3]' "$KERNEL")" /bin/true
  echo '{"argv": []}' >"$KERNEL"
  run cudaenv export jupyter --python /bin/sh
  assert_status 1
  assert_equal "$(<"$KERNEL")" '{"argv": []}'
}
