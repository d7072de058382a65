#!/usr/bin/env bats
# NVIDIA's real wheels, and conda-forge's real gcc and compat library. The machine's own CUDA is hidden, since it
# masks link failures.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/installs
load ../support/real
load ../support/fit
load ../support/program

setup() {
  if ((EUID != 0)) || ! unshare -m true; then skip 'needs root and mount namespaces'; fi
  TOOLS=$(real_wheel_tools)
  enter_sandbox
  unset CUDAENV_VERIFY
  mkdir "$T/bin"
  cp "$(PATH=$OUTER_PATH command -v micromamba)" "$T/bin"
  ln -s "$TOOLS/pip3" "$T/bin"
  export PATH=$T/bin:$PATH MAMBA_ROOT_PREFIX=$TEST_CACHE/mamba PIP_CACHE_DIR=$TEST_CACHE/pip
  write_program
}

teardown() {
  [[ -z ${ROOT-} ]] || rm -rf "$ROOT" "$T/moved" ~/.cache
}

without_cuda() {
  unshare -m bash -ec 'mount -t tmpfs none /usr/local; exec "$@"' - "$@"
}

@test "CUDA 13.0 from pip is of one release, and links statically, dynamically and with link-time optimisation" {
  run cudaenv install 13.0.2 --from pip --profile minimal --yes
  assert_status 0
  [[ $output =~ loaded|passed ]]
  assert_equal "$(jq -r '[.artifacts[].version[:4]] | unique[]' "$ROOT/cuda/13.0.2-pip/.cudaenv-receipt.json")" 13.0
  assert_equal "$(without_cuda cudaenv exec 13.0 -- bash -c build_in_every_way)" "13000 gcc $(gcc -dumpversion) 3"
  without_cuda cudaenv exec 13.0 -- nvcc -rdc=true -dlto -arch=sm_80 main.cu -o optimised
  [[ -f $ROOT/cuda/13.0.2-pip/nvvm/lib64/libnvvm.so ]]
}

@test "the newest CUDA from uv has the default profile's libraries, and builds with them and its cuDNN" {
  ln -s "$TOOLS/uv" "$T/bin"
  mkdir -p ~/.config/uv && echo 'native-tls = true' >~/.config/uv/uv.toml
  run cudaenv install 13 --cudnn 9 --from pip --yes
  assert_status 0
  assert_output_has 'asking uv'
  assert_output_lacks lacks
  cat >all.cu <<'END'
#include <cublas_v2.h>
#include <cudnn.h>
#include <cufft.h>
#include <cupti.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nvrtc.h>
#include <nvtx3/nvToolsExt.h>
#include <thrust/device_vector.h>
int main() {
  int n = 0;
  return cublasGetProperty(MAJOR_VERSION, &n) + cufftGetVersion(&n) + curandGetVersion(&n) + cusolverGetVersion(&n) +
         cusparseGetProperty(MAJOR_VERSION, &n) + nvrtcVersion(&n, &n) + (cudnnGetVersion() / 10000 != 9);
}
END
  without_cuda cudaenv exec 13 -- sh -c 'nvcc all.cu -lcublas -lcufft -lcurand -lcusolver -lcusparse -lnvrtc -lcudnn && ./a.out'
}

@test "CUDA 12 has no nvcc in wheels, the source that is named has one, and its components come from pip" {
  run cudaenv install 12.4 --from pip --profile minimal --yes
  assert_refused 'no nvcc for CUDA 12.4'
  run_printed_command
  assert_status 0
  run cudaenv install 12.4 --with nccl=2.21 --with tensorrt=10 --from pip --yes
  assert_status 0
  assert_output_has 'nccl-2.21.5-cuda12 is now installed' 'only tensorrt-lean-cu12-libs'
  echo '#include <nccl.h>
    int main() { int n; ncclGetVersion(&n); return n != 22105; }' >nccl.cu
  without_cuda cudaenv exec 12.4 --with nccl -- sh -c 'nvcc nccl.cu -lnccl && ./a.out'
}

@test "a list passes over conda-forge for CUDA 11, which has no nvcc there, and --from conda names the source that has" {
  mirror_toolkit 11.8.0 11.8.89
  mkdir -p "$ROOT" && echo 'source = ["conda", "nvidia"]' >"$ROOT/config.toml"
  assert_equal "$(cudaenv install 11.8 --dry-run --json | jq -r '.downloads[].source')" nvidia
  assert_equal "$(cudaenv install 12.4 --dry-run --json | jq -r '.downloads[].source')" conda
  run cudaenv install 11.8 --from conda --dry-run
  assert_output_has 'no nvcc for CUDA 11.8'
  CUDAENV_VERIFY=off run_printed_command
  [[ -x $ROOT/cuda/11.8.0/bin/nvcc ]]
}

@test "a pin's gcc is fetched alone, is repaired, works after the root has moved, and is uninstalled" {
  usual_gcc 14
  cudaenv add "$(real_toolkit 12.4)"
  printf '12.4\ngcc 11\n' >.cudaversion
  run cudaenv install --yes
  assert_status 0
  assert_equal "$(installed_folders) $(ls "$ROOT/gcc")" ' gcc-11.4.0'
  sysroot=$(jq -r '.artifacts[] | select(.package | startswith("sysroot")).version' "$ROOT"/gcc/*/.cudaenv-receipt.json)
  printf '%s\n' 2.28 "$sysroot" "$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)" | sort -cV
  assert_equal "$(cudaenv install --list --with gcc=11 --json | jq -c '.components[] | select(.kind == "gcc")')" \
    '{"kind":"gcc","version":"11.4.0","source":"conda","installed":true,"status":"fits"}'
  rm "$ROOT"/gcc/*/libexec/gcc/*/*/cc1plus
  run cudaenv install --yes
  assert_output_has 'cc1plus is missing' 'gcc-11.4.0 is now installed'

  mv "$ROOT" "$T/moved"
  export CUDAENV_ROOT=$T/moved
  PATH=${PATH#*:} without_cuda cudaenv exec -- nvcc main.cu -o main
  assert_equal "$(./main)" '12040 gcc 11 3'
  "$(echo "$T"/moved/gcc/*/bin/*-conda-linux-gnu-g++)" -x c++ - -o plain <<<$'#include <iostream>\nint main() { std::cout << 1; }'
  assert_equal "$(ldd plain | awk '/libstdc/ { print $3 }' | xargs dirname | xargs realpath)" "$T/moved/gcc/gcc-11.4.0/lib"
  cudaenv uninstall gcc-11
  assert_equal "$(ls -A "$T/moved/gcc")" ''
}

@test "one plan takes the toolkit from NVIDIA and the newest gcc that it accepts from conda-forge" {
  usual_gcc 14
  mirror_toolkit 12.4.1 12.4.127
  assert_equal "$(cudaenv install 12 --with gcc --dry-run --json | jq -r '.downloads[] | "\(.source) \(.version[:2])"')" \
    $'nvidia 12\nconda 13'
  run cudaenv install 12 --with gcc --no-verify --yes
  assert_output_has '12.4.1 is now installed' 'gcc-13.4.0 is now installed'
  MAMBA_ROOT_PREFIX=/nowhere run cudaenv install 12.4 --with gcc
  assert_output_has 'fits CUDA 12.4, so none is fetched'
}

@test "conda-forge's compat library is the libcuda that a node with an older driver loads, and is repaired" {
  make_node "$SYS" 570.86.10 'NVIDIA H100 80GB HBM3'
  cudaenv add "$(real_toolkit 13)"
  run cudaenv install 13.2 --with compat --from pip --no-verify --yes
  assert_status 1
  CUDAENV_VERIFY=off run_printed_command
  assert_status 0
  folder=$(echo "$ROOT"/compat/compat-13.2-595.*)
  assert_equal "$(jq -r '.artifacts[].package' "$folder/.cudaenv-receipt.json")" cuda-compat-impl
  rm "$folder/libcuda.so.1"
  cudaenv install 13.2 --with compat --no-verify --yes
  assert_equal "$(cudaenv exec 13.2 -- python3 -c 'import ctypes
n = ctypes.c_int()
ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(n))
print(n.value)')" 13020
}
