#!/usr/bin/env bats

load ../support/sandbox
load ../support/fakes
load ../support/real
load ../support/mirror

setup() {
  enter_sandbox
  unset CUDAENV_VERIFY
  MAMBA_EXE=$(PATH=$OUTER_PATH command -v micromamba)
  export MAMBA_EXE MAMBA_ROOT_PREFIX=$TEST_CACHE/mamba
  cat >main.cu <<'END'
#include <cstdio>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif
__global__ void nothing() {}
int main() {
  nothing<<<1, 1>>>();
  std::printf("runtime %d", CUDART_VERSION);
#ifdef WITH_CUDNN
  std::printf(" cudnn %zu", cudnnGetVersion());
#endif
}
END
}

# Toolkits are gigabytes, and bats keeps every test's folder until the end.
teardown() {
  stop_mirror
  rm -rf "$ROOT"
}

@test "CUDA 12.4 from conda verifies, and builds a program" {
  run cudaenv install 12.4 --from conda --yes
  assert_status 0
  assert_output_has "12.4.1-conda is now installed"
  [[ $output =~ loaded|passed ]]
  cudaenv exec 12.4 -- nvcc main.cu -lcublas -o main
  assert_equal "$(cudaenv exec 12.4 -- ./main)" "runtime 12040"
  [[ -f $(cudaenv exec 12.4 -- pkg-config --variable=includedir cudart-12.4)/cuda.h ]]
  run cudaenv install 12.4 --from conda
  assert_status 0
  assert_output_has "already installed"
}

@test "CUDA 11.2 and cuDNN 8.1 from conda verify, and have no nvcc" {
  run cudaenv install 11.2 --cudnn 8.1 --from conda --yes
  assert_status 0
  assert_output_has "no nvcc for CUDA 11.2" "11.2.2-conda is now installed" "cudnn-8.1.0-cuda11 is now installed"
  assert_equal "$(cudaenv verify 11.2 --json | jq '(.verdict | test("loaded|passed")) and
    any(.libraries[]; .path | contains("cudnn-8.1.0-cuda11"))')" true
}

@test "conda's own reasons are shown for a version that it lacks" {
  run cudaenv install 12.7 --from conda --yes
  assert_status 1
  assert_output_has "  | " "cannot get cuda-version=12.7"
}

@test "real files from a loopback mirror build a CUDA and cuDNN program with nvcc, CMake and pkg-config" {
  MIRROR=$(real_mirror) serve_mirror
  run cudaenv install 13.2 --cudnn 9 --yes
  assert_status 0
  [[ $output =~ loaded|passed ]]
  echo 13.2 >.cudaversion
  cudaenv exec -- nvcc -DWITH_CUDNN main.cu -lcudnn -o main
  assert_equal "$(cudaenv exec -- ./main)" "runtime 13020 cudnn 92000"

  # The tree needs no help from cudaenv.
  toolkit=$ROOT/cuda/13.2.0
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(main CXX CUDA)' 'find_package(CUDAToolkit REQUIRED)' \
    'add_executable(main main.cu)' 'target_link_libraries(main CUDA::cudart)' >CMakeLists.txt
  outside cmake -B build -G Ninja -DCMAKE_CUDA_COMPILER="$toolkit/bin/nvcc" -DCMAKE_CUDA_ARCHITECTURES=80
  outside cmake --build build
  assert_equal "$(build/main)" "runtime 13020"
  read -ra flags < <(PKG_CONFIG_PATH=$toolkit/lib/pkgconfig pkg-config --cflags --libs cudart-13.2)
  cc -x c - "${flags[@]}" -o plain <<<'#include <cuda_runtime_api.h>
    int main(void) { return cudaGetErrorName(cudaSuccess)[0] != 99; }'
  LD_LIBRARY_PATH=$toolkit/lib64 ./plain
}

@test "a conda install is quiet on a terminal, is repaired, and keeps the user's files" {
  toolkit=$ROOT/cuda/12.4.1-conda
  run script -qec "cudaenv install 12.4 --from conda --profile minimal --yes" /dev/null
  assert_status 0
  assert_output_lacks Transaction
  assert_output_lacks .cudaenv-work
  echo mine >"$toolkit/lib/mine"
  rm "$toolkit/bin/ptxas"
  run cudaenv install 12.4 --yes
  assert_output_has "bin/ptxas is missing" "12.4.1-conda is now installed"
  cudaenv exec 12.4 -- nvcc main.cu -o main
  cudaenv uninstall 12.4.1-conda
  assert_equal "$(cd "$ROOT" && find cuda kept -type f -not -name '.cudaenv*' 2>/dev/null)" cuda/12.4.1-conda/lib/mine
}

@test "a repair from conda does not take the damage back from the package cache" {
  export MAMBA_ROOT_PREFIX=$T/mamba # its own, because the damage reaches the cache by hard links
  toolkit=$ROOT/cuda/12.4.1-conda
  cudaenv install 12.4 --from conda --profile minimal --yes
  sha256sum "$toolkit"/{bin/ptxas,lib/libcudart.so.12} >sums
  truncate -s 200000 "$toolkit/lib/libcudart.so.12"
  dd if=/dev/zero of="$toolkit/bin/ptxas" bs=4096 count=1 conv=notrunc
  cudaenv install 12.4 --yes
  sha256sum -c sums
  truncate -s 200000 "$toolkit/lib/libcudart.so.12"
  cudaenv uninstall 12.4.1-conda
  cudaenv install 12.4 --from conda --profile minimal --yes
  sha256sum -c sums
  rm -rf "$MAMBA_ROOT_PREFIX"
}

@test "the minimal profile from conda brings the cuBLAS that its cuDNN needs" {
  cudaenv install 12.9 --from conda --profile minimal --cudnn 9.10 --yes
  [[ -f $(cudaenv prefix 12.9 --cudnn none)/lib/libcublasLt.so.12 ]]
}

@test "what the real release 1.0.0 installed from conda is whole, and is uninstalled but for the user's files" {
  "$(released_cudaenv)" install 12.4 --from conda --profile minimal --yes
  cp -p "$REPO/LICENSE" "$ROOT/cuda/12.4.1-conda/lib/mine"
  run cudaenv install 12.4
  assert_status 0
  assert_output_has "already installed"
  cudaenv uninstall 12.4.1-conda
  assert_equal "$(cd "$ROOT" && find cuda kept -not -type d -not -name '.cudaenv*' 2>/dev/null)" cuda/12.4.1-conda/lib/mine
}

@test "release 1.0.0 reads a receipt of this one" {
  mirror_toolkit 12.4.1 12.4.127
  cudaenv install 12.4 --yes
  run "$(released_cudaenv)" install 12.4 --from nvidia
  assert_status 0
  assert_output_has "already installed"
}
