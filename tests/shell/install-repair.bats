#!/usr/bin/env bats
# Nothing is called installed before its files are checked, and what is printed as a cure is one.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own environment

load ../support/sandbox
load ../support/installs

setup_file() { make_shared_mirror; }
teardown() { stop_mirror; }

setup() {
  enter_with_mirror
  K=$ROOT/cuda/12.4.1 C=$ROOT/cudnn/cudnn-9.1.0-cuda12
}

# repairs TEXT ARGUMENT...: that install names the damage and mends it, and the next has nothing to do.
repairs() {
  run cudaenv install "${@:2}" --yes
  assert_status 0 && assert_output_has "is damaged" "$1" "is now installed" || return
  run cudaenv install "${@:2}"
  assert_status 0 && assert_output_lacks damaged
}

# Makes the mirror's cuDNN name cuBLASLt, as real ones do, and gives its cuBLAS that library.
mirror_cublas_lt() {
  make_cudnn "$T/parts/cudnn" 9.1.0 12.4 lib
  printf '\0libcublasLt.so.12\0' >>"$T/parts/cudnn/lib/libcudnn_adv.so.9"
  mirror_add cudnn 9.1.0 cudnn 9.1.0.70 "$T/parts/cudnn" 12
  fake_versioned "$T/parts/libcublas/lib" libcublasLt.so.12 12.4.5.8
  mirror_add cuda 12.4.1 libcublas 12.4.5.8 "$T/parts/libcublas"
}

@test "a toolkit that lost or has damaged files is repaired, however it is asked for" {
  cudaenv install 12.4 --yes
  echo 12.4 >.cudaversion
  rm "$K/include/cuda_runtime_api.h"
  repairs "include/cuda_runtime_api.h is missing"
  truncate -s 1000 "$K/lib/libcublas_static.a"
  repairs "libcublas_static.a is cut short" 12.4
  rm "$K/lib/libcudart.so.12"
  repairs "libcudart.so.12 is missing" 12
  chmod -x "$K/bin/nvcc"
  repairs "bin/nvcc has changed" 12.4.1
  rm -r "${K:?}/bin" "${K:?}/lib"
  repairs "and 7 more" 12.4 --profile minimal
  assert_whole_toolkit
  [[ ! -e $ROOT/kept ]]
  dd if=/dev/zero of="$K/lib/libcudart.so.12.4.127" bs=100 seek=9 count=9 conv=notrunc
  repairs "libcudart.so.12.4.127 has changed" cu124
}

@test "a repair keeps the release and the profile, although there is more to be had" {
  cudaenv install 12.4 --profile minimal --yes
  mirror_toolkit 12.4.2 12.4.200
  rm -r "${K:?}"/*
  repairs "is missing" 12.4
  assert_equal "$(installed_folders)" 12.4.1
  [[ -x $K/bin/nvcc && ! -e $K/lib/libcublas.so ]]
}

@test "a component is repaired, and a repair needs consent and a source" {
  printf '12.4\ncudnn 9.1\n' >.cudaversion
  cudaenv install --yes
  : >"$C/lib/libcudnn_cnn.so.9.1.0"
  run cudaenv install
  assert_status 1
  assert_output_has "libcudnn_cnn.so.9.1.0 is cut short" --yes
  CUDAENV_MIRROR=file://$T/nowhere run cudaenv install --yes
  assert_status 1
  assert_output_has "$C stays damaged"
  repairs "is cut short"
  rm "$C"/lib/libcudnn.so*
  repairs "libcudnn.so is missing" --cudnn 9
}

@test "release 1.0's folders count as installed while they are whole, and are repaired when not" {
  cudaenv install 12.4 --cudnn 9.1 --yes
  damaged() { as_by_release_1_0 "$K" && cudaenv install 12.4 && "${@:2}" && repairs "$1" 12.4; }
  damaged "libcublas.so.12.4.127 is cut short" truncate -s 2000 "$K/lib/libcublas.so.12.4.127"
  damaged "cublas is missing" rm "$K"/lib/libcublas*
  damaged "nvcc is cut short" truncate -s 0 "$K/bin/nvcc"
  damaged "headers are missing" rm -r "$K/include"
  as_by_release_1_0 "$C"
  cudaenv install 12.4 --cudnn 9.1
  rm "$C"/lib/libcudnn_graph*
  repairs "libcudnn_graph.so.9 is missing" 12.4 --cudnn 9.1
}

@test "what came from the user's files is repaired by them" {
  make_runfile cuda.run 12.6.77
  make_cudnn_tgz cudnn.tgz 8.9.7 12.6
  cudaenv install cuda.run --yes
  cudaenv install cudnn.tgz --yes
  for file in "$ROOT"/cuda/12.6*/include/cuda.h "$ROOT"/cudnn/*/lib/libcudnn_adv_train.so.8.9.7; do
    rm "$file"
    run cudaenv install 12.6 --cudnn 8.9 --yes
    assert_status 1
    assert_output_has "is damaged" "${file##*/} is missing"
    run_printed_command
    assert_status 0
    [[ -f $file ]]
  done
}

@test "a damaged toolkit from elsewhere is not called installed, and is left alone" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  truncate -s 2000 "$SYS/usr/local/cuda-12.4/lib64/libcudart.so.12.4.127"
  run cudaenv install 12.4 --yes
  assert_refused "is damaged: libcudart.so.12.4.127 is cut short"
  run_printed_command
  cudaenv install 12.4 --yes
  assert_equal "$(cudaenv prefix 12.4)" "$K"
  assert_equal "$(stat -c %s "$SYS/usr/local/cuda-12.4/lib64/libcudart.so.12.4.127")" 2000
}

@test "doctor's advice for a partial toolkit gets the rest" {
  mkdir -p parts/libcublas/include
  touch parts/libcublas/include/{cublas_v2,cufft,curand,cusolverDn,cusparse}.h
  mirror_add cuda 12.4.1 libcublas 12.4.5.8 "$PWD/parts/libcublas"
  cudaenv install 12.4 --profile minimal --yes
  advice() { cudaenv exec 12.4 -- cudaenv doctor --json | jq -r '.findings[] | select(.id == "toolkit-partial").fix'; }
  fix=$(advice)
  eval "$(cudaenv init bash)"
  eval "${fix/install/install --yes}"
  assert_equal "$(advice)" ""
}

@test "the minimal profile brings cuBLAS when cuDNN comes with it, and keeps it in a repair" {
  mirror_cublas_lt
  unset CUDAENV_VERIFY
  run cudaenv install 12.4 --profile minimal --cudnn 9 --yes
  assert_status 0
  assert_output_has "minimal profile with cuBLAS for cuDNN" "loaded: "
  rm "$K"/lib/libcublasLt.so.12.*
  repairs "libcublasLt.so.12.4.5.8 is missing" 12.4 --profile minimal
  [[ -f $K/lib/libcublasLt.so.12 ]]
}

@test "a cuDNN that is added to a toolkit without cuBLAS says so, and verify's fix cures it" {
  mirror_cublas_lt
  cudaenv install 12.4 --profile minimal --yes
  run cudaenv install 12.4 --cudnn 9.1 --yes
  assert_output_has "cuDNN 9.1.0 cannot run without cuBLAS" "run 'cudaenv install 12.4 --profile default'"
  cudaenv verify 12.4 --cudnn none
  for case in '0' '3 --cudnn 9.1'; do # it fails only a selection that asks for it
    # shellcheck disable=SC2086 # they are several
    run cudaenv verify 12.4 ${case:1}
    assert_status "${case::1}"
    assert_output_has "cuDNN 9.1.0 opens libcublasLt.so.12 when it runs, and $K has none" fix:
    assert_output_lacks sound
  done
  run_printed_command
  assert_status 0
  cudaenv verify 12.4
  truncate -s 10 "$K/lib/libcublasLt.so.12"
  run cudaenv verify 12.4
  assert_status 3
  run_printed_command
  cudaenv verify 12.4
}

@test "a selection that is refused as damaged names a command that cures it" {
  printf '12.4\ncudnn 9\n' >.cudaversion
  cudaenv install --yes
  fake_nvcc "$T/usr/bin" 11.5.119
  PATH=$PATH:$T/usr/bin
  for lost in "$K/lib/libcudart.so.12.4.127" "$K/bin/nvcc" "$C/lib/libcudnn.so.9.1.0" "$C/lib/libcudnn_ops.so.9.1.0"; do
    rm "$lost"
    run cudaenv exec nvcc
    assert_status 1
    run_printed_command
    output=$(cudaenv exec nvcc) assert_output_has 'release 12.4'
  done

  make_toolkit "$SYS/usr/local/cuda-12.6" 12.6.77
  cudaenv scan
  rm "$SYS"/usr/local/cuda-12.6/lib64/libcudart*
  run cudaenv install 12.6 --yes
  assert_status 1
  assert_output_has 'has lost its libcudart' 'cudaenv did not install it'
}

@test "a cuDNN for another CUDA is named as such, and not as one that lacks cuBLAS" {
  cudaenv install 12.4 --profile minimal --yes
  make_cudnn "$T/cudnn" 9.1.0 13.0
  printf '\0libcublasLt.so.13\0' >>"$T/cudnn/lib64/libcudnn_adv.so.9"
  cudaenv add "$T/cudnn"
  sed -i 's/^cuda = .*/cuda = ""/' "$ROOT/registry.toml"
  run cudaenv verify 12.4 --cudnn 9
  assert_status 3
  assert_output_has 'was built for CUDA 13'
}

@test "an install that another was copied over is not called installed" {
  mirror_toolkit 12.6.0 12.6.37
  cudaenv install 12.4 --yes
  cudaenv install 12.6 --yes
  cp -a "$ROOT/cuda/12.6.0/." "$K"
  repairs "it now holds CUDA 12.6.0" 12.4
  output=$(cudaenv exec 12.4 -- nvcc) assert_output_has 'release 12.4'
}
