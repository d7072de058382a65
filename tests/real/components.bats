#!/usr/bin/env bats
# Real files of each kind of component, with the real loader, nvcc and CMake.
# shellcheck disable=SC2153,SC2154 # each kind's file sets the variables

load ../support/sandbox
load ../support/real
load ../support/kinds

setup() {
  TOOLKIT=$(real_toolkit_for_components)
  export ENTER=enter_with_toolkit MAMBA_ROOT_PREFIX=$TEST_CACHE/mamba
}

enter_with_toolkit() {
  enter_sandbox "$@"
  cudaenv add "$TOOLKIT" --name real 2>/dev/null
}

let_micromamba_in() {
  mkdir "$T/bin"
  ln -s "$(PATH=$OUTER_PATH command -v micromamba)" "$T/bin"
  cp "$OUTER_HOME"/.{conda,mamba}rc "$HOME" 2>/dev/null || true
  PATH+=:$T/bin
}

# The machine's own toolkit would supply the headers and libraries that a selection lacks.
without_system_cuda() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount --map-root-user sh -c 'mount -t tmpfs tmpfs /usr/local && exec "$@"' - "$@"
}

# assert_loaded VERSION FOLDER: pins it. The library must load from that folder, and state that version itself.
assert_loaded() {
  printf '12.9\n%s %s\n' "$KIND" "$1" >.cudaversion
  run cudaenv verify --json
  assert_equal "$(jq -r '.stages[] | select(.name == "load" or .name == "identity") | .status' <<<"$output" | xargs)" "ok ok"
  assert_equal "$(jq -r '.components[] | .kind' <<<"$output")" "$KIND"
  run cudaenv verify
  assert_output_has "+ $TITLE $1" "$2"
  [[ $(grep "^  $KIND " <<<"$output") == *" loaded"* ]] || fail "$output"
}

# Builds a program that includes its headers and links it by its plain name, with no -I or -L.
assert_builds() {
  printf '#include <%s>\n' "${REAL_HEADERS[@]}" >main.cu
  echo 'int main() {}' >>main.cu
  local build=(nvcc -arch=sm_80 main.cu -o main -Xlinker --no-as-needed "-l${LIBRARY#lib}")
  run without_system_cuda cudaenv exec real --with "$KIND=none" -- "${build[@]}"
  assert_output_has "${REAL_HEADERS[0]}: No such file"
  without_system_cuda cudaenv exec -- "${build[@]}"
  without_system_cuda cudaenv exec -- ./main
}

check_wheel_in_environment() {
  local site version
  site=$(real_site_packages "$REAL_WHEEL")
  cudaenv add "${site%/lib/*}"
  version=$(cut -d . -f 1-3 <<<"${REAL_WHEEL#*==}")
  assert_loaded "$version" "$site"
  [[ -z ${REAL_HEADERS-} ]] || assert_builds
}

@test "its wheel in a Python environment is pinned, loads, and is built against" {
  for_each_kind check_wheel_in_environment
}

check_wheel_file() {
  local version
  version=$(cut -d . -f 1-3 <<<"${REAL_WHEEL#*==}")
  cudaenv install "$(real_wheel "$REAL_WHEEL")" --yes
  assert_loaded "$version" "$ROOT/$KIND/$KIND-$version-cuda12"
  rm .cudaversion
  cudaenv uninstall "$KIND-$version-cuda12"
  assert_equal "$(ls -A "$ROOT/$KIND")" ""
}

@test "its wheel's file is installed, pinned, loaded and uninstalled" {
  for_each_kind check_wheel_file
}

check_conda() {
  local name
  [[ -n ${REAL_CONDA-} ]] || return 0
  let_micromamba_in
  cudaenv install 12.9 --with "$KIND=$REAL_CONDA" --from conda --yes
  name=$(ls "$ROOT/$KIND")
  assert_loaded "$(cut -d - -f 2 <<<"$name")" "$ROOT/$KIND/$name"
  rm -r "${ROOT:?}/$KIND"
}

@test "it is installed from conda-forge, pinned and loaded" {
  for_each_kind check_conda
}

@test "a toolkit without the cuBLAS that cuTENSOR needs fails, and the printed command cures it" {
  enter_sandbox
  let_micromamba_in
  cudaenv add "$(real_toolkit 12.4)"
  cudaenv add "$(real_site_packages cutensor-cu12==2.9.0)/cutensor"
  printf '12.4\ncutensor 2.9\n' >.cudaversion
  run cudaenv verify
  assert_output_has "needs libcublasLt.so.12, which is not found"
  eval "$(sed -n "s/^  fix: .*'\(.*\)'$/\1/p" <<<"$output") --yes"
  run cudaenv verify
  assert_output_lacks failed
  assert_output_has "cutensor  skipped  loaded"
}

# nccl_project FOLDER: finds NCCL as most projects do, with no hint.
nccl_project() {
  mkdir "$1"
  cat >"$1/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.18)
project(versions CXX)
find_package(CUDAToolkit REQUIRED)
find_path(NCCL_HEADERS nccl.h REQUIRED)
find_library(NCCL nccl REQUIRED)
add_executable(versions main.cpp)
target_include_directories(versions PRIVATE ${NCCL_HEADERS})
target_link_libraries(versions PRIVATE ${NCCL} CUDA::cudart)
END
  cat >"$1/main.cpp" <<'END'
#include <cstdio>
#include <nccl.h>
int main() {
  int loaded = 0;
  ncclGetVersion(&loaded);
  std::printf("built with %d, runs with %d\n", NCCL_VERSION_CODE, loaded);
}
END
}

# Runs in a mount namespace: puts the NCCL in $THIRD where a deb would, and builds and runs each project.
build_beside_system_nccl() {
  local folder project
  mount -t tmpfs tmpfs /usr/local
  mount -t tmpfs tmpfs layers
  for folder in usr/include usr/lib etc; do
    mkdir -p "layers/$folder"{,.work}
    mount -t overlay overlay -o "lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/$folder.work" "/$folder"
  done
  cp "$THIRD/include/nccl.h" /usr/include
  ln -s "$THIRD/lib/libnccl.so.2" "/usr/lib/$HOSTTYPE-linux-gnu"
  ln -s libnccl.so.2 "/usr/lib/$HOSTTYPE-linux-gnu/libnccl.so"
  /sbin/ldconfig
  unset CUDAENV_SYSROOT
  cudaenv scan >/dev/null 2>&1
  cudaenv list --json | jq -r '.components[] | select(.root == "/usr") | "the system has \(.version)"'
  for project in "$@"; do
    (cd "$project" && cudaenv exec -- sh -c '{ cmake -B build && cmake --build build; } >log 2>&1 || cat log')
    echo "$project: $(cd "$project" && cudaenv exec -- build/versions); bare: $("$project/build/versions")"
  done
}

@test "two CMake projects each link their pinned NCCL, with a third in the system's folders" {
  if ((EUID != 0)) || ! unshare -m true; then skip 'needs root and mount namespaces'; fi
  enter_with_toolkit "$BATS_TEST_TMPDIR"
  cudaenv add "$(real_site_packages nvidia-nccl-cu12==2.21.5)/nvidia/nccl"
  cudaenv install "$(real_wheel nvidia-nccl-cu12==2.27.7)" --yes
  THIRD=$(real_site_packages nvidia-nccl-cu12==2.25.1)/nvidia/nccl
  for project in old new unpinned; do nccl_project $project; done
  printf '12.9\nnccl 2.21\n' >old/.cudaversion
  printf '12.9\nnccl 2.27\n' >new/.cudaversion
  echo 12.9 >unpinned/.cudaversion
  mkdir layers
  export THIRD && export -f build_beside_system_nccl
  run unshare -m bash -ec 'build_beside_system_nccl old new unpinned'
  assert_equal "$output" "the system has 2.25.1
old: built with 22105, runs with 22105; bare: built with 22105, runs with 22105
new: built with 22707, runs with 22707; bare: built with 22707, runs with 22707
unpinned: built with 22501, runs with 22501; bare: built with 22501, runs with 22501"
}
