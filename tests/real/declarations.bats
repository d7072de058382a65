#!/usr/bin/env bats
# The probe declares the NVIDIA functions that it calls. The compiler checks those against the real headers.

load ../support/sandbox
load ../support/real
load ../support/kinds

setup() {
  enter_sandbox
  OURS=$REPO/src/probe/nvidia.hpp
}

# assertions FILE HEADER...: C++ that compares the declarations in the file with those in the headers.
assertions() {
  local functions constants name
  functions=$(sed -n 's/^FUNCTION(\(\w*\),.*/\1/p' "$1")
  constants=$(sed -n 's/^constexpr int \(\w*\) = .*/\1/p' "$1")
  [[ -n $functions ]] || return
  # Ours get other names first, because NVIDIA's headers rename theirs by macros.
  echo "#include \"$1\""
  for name in $functions $constants; do
    echo "constexpr auto our_$name = cudaenv::nvidia::$name;"
  done
  printf '#include "%s"\n' "${@:2}" "$REPO/tests/real/same_calls.hpp"
  for name in $functions; do
    echo "static_assert(same_calls(our_$name, &$name), \"$name\");"
  done
  for name in $constants; do
    echo "static_assert(our_$name == $name, \"$name\");"
  done
}

# check_declarations CUDA CUDNN: against the headers of one real toolkit, and the cuDNN of another.
check_declarations() {
  local wheels nvml
  wheels=$(echo "$(real_torch)"/lib/*/site-packages/nvidia)
  nvml=$(real_conda nvml-12.9 cuda-version=12.9 cuda-nvml-dev)
  assertions "$OURS" "$REPO/tests/real/declarations.hpp" >check.cpp
  c++ -std=c++20 -fsyntax-only -w -I"$(real_toolkit "$1")/targets/$HOSTTYPE-linux/include" \
    -I"$nvml/targets/$HOSTTYPE-linux/include" -I"$wheels/cublas/include" -I"$wheels/cuda_nvrtc/include" \
    -I"$(real_toolkit "$2")/include" check.cpp
}

# shellcheck disable=SC2153,SC2154 # the kind's file sets the variables
check_operation() {
  local operation=$REPO/src/probe/operations/$KIND.cpp cuda
  [[ -e $operation ]] || return 0
  cuda=$(real_toolkit_for_components)/targets/$HOSTTYPE-linux/include
  { echo "#include \"$OURS\"" && sed -n '/^namespace cudaenv::nvidia/,/^} .. namespace cudaenv::nvidia/p' "$operation"; } >ours.hpp
  assertions ours.hpp "${REAL_HEADERS[@]}" >check.cpp
  c++ -std=c++20 -fsyntax-only -w -I"$cuda" -I"$(real_site_packages "$REAL_WHEEL")/$WHEEL_FOLDER/include" check.cpp
}

@test "those of each kind's operation match its wheel's headers" {
  for_each_kind check_operation
}

@test "they match CUDA 12 and 13, and cuDNN 7, 8 and 9" {
  check_declarations 12.1 10.2
  check_declarations 12.4 11.2
  check_declarations 13 13
}

@test "a wrong parameter or constant is noticed" {
  sed 's/cudaMalloc, int(void\*\*, Size)/cudaMalloc, int(void**, int)/; s/MODE = 20/MODE = 21/' "$OURS" >wrong.hpp
  OURS=$PWD/wrong.hpp run check_declarations 13 13
  assert_output_has "failed: cudaMalloc" "failed: CU_DEVICE_ATTRIBUTE_COMPUTE_MODE"
}
