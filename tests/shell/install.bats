#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own environment

load ../support/sandbox
load ../support/installs

setup_file() { make_shared_mirror; }
setup() { enter_with_mirror; }
teardown() { stop_mirror; }

@test "installs a standard tree, registers it, and selects nothing" {
  run cudaenv install 12.4 --yes
  assert_status 0
  assert_output_has "CUDA 12.4.1" download "$ROOT/cuda/12.4.1" licence free
  assert_output_lacks $'\e'
  assert_whole_toolkit
  assert_equal "$(cudaenv list --json | jq -r '.toolkits[] | "\(.name) \(.layout) \(.compiler)"')" "12.4.1 redist true"
  assert_equal "$(cudaenv current --bare)" system
  assert_equal "$(readlink "$ROOT/cuda/12.4.1/lib64")" lib
  assert_equal "$(cd "$ROOT/cuda/12.4.1/licenses" && echo */LICENSE)" "cuda_cudart/LICENSE cuda_nvcc/LICENSE libcublas/LICENSE"
  assert_equal "$(ls -A "$ROOT/cache/downloads")" ""
}

@test "the root can have an odd name, and be moved" {
  export CUDAENV_ROOT="$T/it's a root" CUDAENV_MIRROR="file://$T/a mirror/"
  mv "$T/mirror" "$T/a mirror"
  cudaenv install 12.4 --cudnn 9 --yes
  mv "$CUDAENV_ROOT" "$T/moved"
  export CUDAENV_ROOT=$T/moved
  assert_equal "$(find "$T/moved"/{cuda,cudnn} -lname '/*' -o -xtype l)" ""
  [[ -f $(cudaenv exec 12.4 -- pkg-config --variable=libdir cudart-12.4)/libcudart.so ]]
  [[ -f $(cudaenv exec 12.4 -- pkg-config --variable=includedir cudart-12.4)/cuda.h ]]
}

@test "bare install gets what the pin asks for, and then has nothing to do" {
  printf '12.4\ncudnn 9.1\n' >.cudaversion
  cudaenv install --yes
  assert_equal "$(registered)" "12.4.1 cudnn-9.1.0-cuda12"
  assert_equal "$(cudaenv current --json | jq -r '.cudnn | "\(.version) \(.cuda_major)"')" "9.1.0 12"
  rm -r "$T/mirror"
  run cudaenv install
  assert_status 0
  assert_output_has "CUDA 12.4.1 is already installed" "cuDNN 9.1.0 is already installed"
}

@test "what is already there is exit 0, however it is asked for" {
  cudaenv install 12.4 --yes
  for spec in 12.4.1 12.4.127 cu124 12 latest; do
    run cudaenv install "$spec"
    assert_status 0
    assert_output_has "already installed"
  done
}

@test "a toolkit from elsewhere counts, unless a source is named" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  cudaenv install 12.4
  assert_equal "$(installed_folders)" ""
  cudaenv install 12.4 --from nvidia --cudnn 9 --yes
  assert_equal "$(installed_folders)" "12.4.1 cudnn-9.1.0-cuda12"
}

@test "needs consent, and downloads no archive before it" {
  serve_mirror
  run cudaenv install 12.4
  assert_refused "--yes" "docs.nvidia.com/cuda/eula"
  run script -qec "cudaenv install 12.4" /dev/null <<<n
  assert_refused "[y/N]" "nothing was installed"
  run grep -c tar.xz "$T/requests"
  assert_equal "$output" 0
}

@test "on a terminal it takes a yes, and draws progress" {
  serve_mirror 503:libcublas:1
  TERM=xterm run script -qec "cudaenv install 12.4" /dev/null <<<y
  assert_status 0
  assert_output_has "]   0% trying again"
  assert_whole_toolkit
}

@test "a larger profile replaces a smaller one, and not the other way" {
  cudaenv install 12.4 --profile minimal --yes
  [[ ! -e $ROOT/cuda/12.4.1/lib/libcublas.so ]]
  cudaenv install 12.4 --profile default --yes
  cudaenv install 12.4 --profile minimal
  assert_whole_toolkit
  assert_equal "$(installed_folders)/$(registered)" 12.4.1/12.4.1
}

@test "an install that lost its files is made again" {
  cudaenv install 12.4 --yes
  rm -r "$ROOT"/cuda/12.4.1/*
  cudaenv install 12.4 --yes
  assert_whole_toolkit
}

@test "a release that is newer than cudaenv comes from the index" {
  mirror_toolkit 14.1.0 14.1.55
  mirror_cudnn 10.2.0 14.1
  serve_mirror
  cudaenv install latest --cudnn latest --yes
  assert_equal "$(registered)" "14.1.0 cudnn-10.2.0-cuda14"
}

@test "an exact or known release needs no index" {
  serve_mirror 403:index.html
  cudaenv install 12.4.1 --yes
  run grep -c 'redist/ ' "$T/requests"
  assert_equal "$output" 0
  run cudaenv install 12.4 --from nvidia --cudnn 9.1 --yes
  assert_status 0
  assert_output_has "releases that this cudaenv knows"
  assert_equal "$(registered)" "12.4.1 cudnn-9.1.0-cuda12"
}

@test "--cudnn alone serves the current toolkit, and passes over builds that dropped the GPU" {
  mirror_cudnn 9.12.0 12.4
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_driver 550.54.14 12.4 "gpu=Tesla V100,7.0"
  echo 12.4 >.cudaversion
  cudaenv install --cudnn 9 --yes
  assert_equal "$(installed_folders)" cudnn-9.1.0-cuda12
  run cudaenv install --cudnn 9.12 --yes
  assert_status 0
  assert_output_has "9.12.0 has dropped this GPU"
}

@test "a toolkit from a runfile gets the cuDNN of its own minor version" {
  mirror_cudnn 8.7.0 10.2
  mirror_cudnn 8.7.0 11.8
  make_runfile cuda.run 10.2.89
  cudaenv install cuda.run --yes
  cudaenv install 10.2 --cudnn 8 --yes
  assert_equal "$(registered)" "10.2.89 cudnn-8.7.0-cuda10.2"
}

@test "older releases are fetched by the tables, and nothing else passes for them" {
  [[ $HOSTTYPE == x86_64 ]] || skip "the tables have no older cuDNN for this machine"
  runfile=$(table_file runfiles 11.2.2) && make_runfile "$runfile" 11.2.152
  archive=$(table_file cudnn-archives 8.1.1.33 11.2) && make_cudnn_tgz "$archive" 8.1.1 11.2
  run cudaenv install 11.2 --cudnn 8.1
  assert_refused "CUDA 11.2.2" "cuDNN 8.1.1 for CUDA 11"
  run cudaenv install 11.2 --yes
  assert_refused "wrong checksum" 0a2e477224af7f6003b49edfd2bfee07667a8148fe3627cfd2765f6ad72fa19d
  use_build_that_lists "$runfile"
  run cudaenv install 11.2 --cudnn 8.1 --yes
  assert_refused "wrong checksum" 98a8784e92862f20018d20c281b30d4a0cd951f93694f6433ccf4ae9c502ba6a
  use_build_that_lists "$archive"
  cudaenv install 11.2 --cudnn 8.1 --yes
  assert_equal "$(registered)" "11.2.2 cudnn-8.1.1-cuda11"
}

@test "--list marks what is installed and what the driver runs" {
  mirror_toolkit 13.0.2 13.0.96
  make_driver 550.54.14 12.4
  cudaenv install 12.4 --cudnn 9 --yes
  echo 12.4 >.cudaversion
  run cudaenv install --list
  assert_status 0
  [[ $output =~ 11\.2\.2\ +runfile\ +runs.*12\.4\.1\ +redist\ +installed\ +runs.*13\.0\.2\ +redist\ +needs\ driver\ 580 ]]
  assert_equal "$(cudaenv install --list --json | jq -c '[.schema, ((.toolkits + .cudnn)[] | select(.installed).version)]')" \
    '[1,"12.4.1","9.1.0"]'
  run cudaenv install 13 --yes
  assert_status 0
  assert_output_has "can build here, but not run (needs driver 580)"
}

@test "verifies what it installed, and says so when that fails" {
  unset CUDAENV_VERIFY
  run cudaenv install 12.4 --cudnn 9 --yes
  assert_status 0
  assert_output_has loaded
  make_cudnn_tgz whole.tgz 8.9.7 12.4
  tar -xf whole.tgz && rm cuda/lib64/libcudnn_ops_infer* && tar -czf broken.tgz cuda
  run cudaenv install broken.tgz --yes
  assert_status 3
  assert_output_has "is installed, but failed its check"
}

@test "names what is wrong with a request" {
  refused() { run cudaenv install --yes "${@:2}" && assert_refused "$1"; }
  refused "name a version"
  refused "name a version" --cudnn 9
  refused "no download of CUDA 12.7" 12.7
  refused "no download of cuDNN 7 for CUDA 12.4" 12.4 --cudnn 7
  refused "'tuesday' is not a version" tuesday
  refused "'system' is not a version" system
  refused "No such file" ./absent.tgz
  refused "cudaenv add" "$T"
  CUDAENV_MIRROR=$T/mirror refused "file:///folder" 12.4
  refused "none is on PATH" 12.4 --from conda
  run cudaenv install 12.4 9.1
  assert_status 2
}

@test "leaves alone a folder that it did not install" {
  mkdir -p "$ROOT/cuda/12.4.1/mine"
  run cudaenv install 12.4 --yes
  assert_status 1
  assert_output_has "is in the way"
  assert_equal "$(ls "$ROOT/cuda/12.4.1")" mine
}

@test "the user's LD_LIBRARY_PATH reaches conda, and does not break the installer" {
  mkdir "$T/libraries" "$T/bin"
  : >"$T/libraries/libcurl.so.4"
  # shellcheck disable=SC2016 # for the script
  printf '#!/bin/sh\necho "no luck with $LD_LIBRARY_PATH and $*" >&2; exit 1\n' >"$T/bin/conda"
  chmod +x "$T/bin/conda"
  LD_LIBRARY_PATH=$T/libraries CONDA_EXE=$T/bin/conda run cudaenv install 11.2 --from conda --yes
  assert_refused "no luck with $T/libraries" "--channel conda-forge cudatoolkit=11.2" "conda cannot get"
}

@test "uninstall deletes the folder, the entry and its views, and follows no link" {
  cudaenv install 12.4 --cudnn 9 --yes
  view=$(cudaenv prefix 12.4)
  mkdir "$T/precious" && touch "$T/precious/file"
  ln -s "$T/precious" "$ROOT/cuda/12.4.1/link"
  cudaenv uninstall cudnn-9.1.0-cuda12
  [[ -e $view/lib64/libcudart.so.12 && ! -L $view/lib64/libcudnn.so.9 ]] # a RUNPATH may need the first
  echo mine >"$view/lib64/libmine.so"
  ln -s /bin/true "$view/bin/gcc"
  cudaenv uninstall 12.4
  assert_equal "$(cd "$ROOT/views" && find . ! -type d ! -name '.*' -printf '%f\n' | sort | xargs)" 'gcc libmine.so'
  assert_equal "$(ls "$ROOT/cuda/12.4.1")$(registered)" link
  [[ -e $T/precious/file ]]
  cudaenv install 12.4 --yes
  run script -qec "cudaenv uninstall 12.4" /dev/null <<<n
  assert_output_has "nothing was deleted"
  assert_equal "$(registered)" 12.4.1
}

@test "uninstall refuses what cudaenv did not install" {
  cudaenv install 12.4 --yes
  mv "$ROOT/cuda/12.4.1" "$T/elsewhere"
  ln -s "$T/elsewhere" "$ROOT/cuda/12.4.1"
  make_toolkit "$ROOT/cuda/mine" 11.8.89
  make_toolkit "$SYS/usr/local/cuda-11.2" 11.2.152
  for name in 12.4.1 mine 11.2; do
    run cudaenv uninstall "$name" --yes
    assert_status 1
    assert_output_has "not a folder that cudaenv installed" "cudaenv remove"
  done
  ls "$T/elsewhere/bin/nvcc" "$ROOT/cuda/mine/bin/nvcc" "$SYS/usr/local/cuda-11.2/bin/nvcc"
}

@test "uninstall refuses the system link's target, and the parts of a view that is" {
  cudaenv install 12.4 --cudnn 9 --yes
  refused() { run cudaenv uninstall "$1" --yes && assert_status 1 && assert_output_has "in use by $SYS/usr/local/cuda"; }
  ln -s "$ROOT/cuda/12.4.1" "$SYS/usr/local/cuda"
  refused 12.4.1
  ln -sfn "$(cudaenv prefix 12.4)" "$SYS/usr/local/cuda"
  refused 12.4.1
  refused cudnn-9.1.0-cuda12
  assert_whole_toolkit
}
