#!/usr/bin/env bats
# data/cuda-errors.tsv and doctor's call of cuInit, against NVIDIA's own headers and libraries.

load ../support/sandbox
load ../support/real

setup() {
  enter_sandbox
  TARGET=$(real_toolkit 13)/targets/$HOSTTYPE-linux
}

@test "each code has the names and the text that NVIDIA gives it" {
  local code driver runtime text rows=0
  python3 -c 'import ctypes, sys
runtime = ctypes.CDLL(sys.argv[1])
calls = runtime.cudaGetErrorName, runtime.cudaGetErrorString
for call in calls:
    call.restype = ctypes.c_char_p
for code in range(1000):
    print(code, *(call(code).decode() for call in calls), sep="\t")' "$TARGET/lib/libcudart.so.13" >real.tsv
  while IFS=$'\t' read -r code driver runtime text _; do
    grep -qxF "$code"$'\t'"$runtime"$'\t'"$text" real.tsv || fail "the runtime differs for $code"
    [[ $driver == - ]] || grep -qE "\b$driver += $code\b" "$TARGET/include/cuda.h" || fail "cuda.h differs for $code"
    rows=$((rows + 1))
  done < <(grep '^[0-9]' "$REPO/data/cuda-errors.tsv")
  ((rows > 50))
}

@test "healthy: a real libcuda on a machine with no GPU" {
  [[ ! -e /dev/nvidiactl ]] || skip "this machine has a GPU"
  local folder harmless=()
  ((EUID != 0)) || harmless=(setpriv --bounding-set -mknod) # as root, cuInit would leave /dev/nvidiactl behind
  folder=$(real_conda compat-595 --no-deps cuda-compat-impl=595.45.04)/cuda-compat
  run "${harmless[@]}" "$BUILD/libexec/cudaenv/cudaenv-probe" start "$folder/libcuda.so.1"
  assert_output_has '"call":"cuInit"' CUDA_ERROR_
  LD_LIBRARY_PATH=$folder run "${harmless[@]}" cudaenv doctor
  assert_status 0
  assert_output_has "[no-gpu]"
  [[ ! -e /dev/nvidiactl ]]
}
