#!/usr/bin/env bats
# What components have in common, shown with NCCL, and what is particular to one kind. kinds.bats tries every kind.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153 # quoted lines are for the shell under test; each test has its own PATH

load ../support/sandbox
load ../support/fakes
load ../support/mirror
load ../support/kinds

# use_kind KIND: the stand-ins that follow are of that kind.
use_kind() {
  KIND=$1
  # shellcheck source=/dev/null
  source "$REPO/tests/kinds/$KIND.bash"
}

setup() {
  enter_sandbox
  use_kind nccl
  CUDA=$SYS/usr/local/cuda-12.4
  make_toolkit "$CUDA" 12.4.127
  make_component "$SYS/opt/nccl-a" 2.21.5 12.4
  make_component "$SYS/opt/nccl-b" 2.27.7 12.4
}

# refused STATUS TEXT ARGUMENT...
refused() {
  run cudaenv "${@:3}"
  assert_status "$1" && assert_output_has "$2"
}

@test "bad choices get a cause, and an unknown kind lists the kinds" {
  refused 2 "'nccl2' is not a kind of component; the kinds are cudnn, nccl, tensorrt" prefix 12.4 --with nccl2
  refused 2 "nccl is given twice, as 2.21 and as 2.27" prefix 12.4 --with nccl=2.21 --with nccl=2.27
  refused 2 "cudnn is given twice" prefix 12.4 --cudnn 8 --with cudnn=9
  refused 1 "--with nccl: '' is not a version or a name" prefix 12.4 --with nccl=
  CUDAENV_NCCL=/x refused 1 "CUDAENV_NCCL: '/x' is not a version" current
  printf '12.4\nncl 2.21\n' >.cudaversion
  refused 0 "unknown key 'ncl'; the kinds of components are cudnn, nccl" current
  printf '12.4\nnccl\n' >.cudaversion
  refused 1 ".cudaversion:2: 'nccl' has no value" current
}

@test "one that is typed without a toolkit is refused, and so is one that is typed in the toolkit's place" {
  refused 1 "NCCL goes with a toolkit, and none is selected" exec --with nccl -- true
  refused 1 "NCCL goes with a toolkit" local system --with nccl
  __CUDAENV_SHELL=bash refused 1 "NCCL goes with a toolkit" use --with nccl=2.21
  assert_output_lacks CUDAENV_NCCL
  [[ ! -e .cudaversion ]]
  cudaenv exec 12.4 --with nccl -- true
  refused 1 "write --with nccl=2.21, after the toolkit's version" install nccl=2.21
  refused 1 "TensorRT cannot be had from conda-forge" install 12.4 --with tensorrt --from conda
}

@test "a choice of this shell's is shown as such, and never blamed on the pin" {
  printf '12.4\nnccl 2.21\n' >.cudaversion
  export CUDAENV_NCCL=2.27
  assert_equal "$(cudaenv use)" "nccl 2.27"
  refused 0 "nccl: set by CUDAENV_NCCL" current
  CUDAENV_NCCL=9 refused 1 "NCCL 9 is not installed (requested by CUDAENV_NCCL)" current
  refused 1 "NCCL 8 is not installed (requested by the command line)" prefix --with nccl=8
}

@test "an unmet pin: the prompt leaves 'none' out, and doctor offers no command that cannot work" {
  printf '12.4\nnccl none\ntensorrt 10\n' >.cudaversion
  run bash -c 'eval "$(cudaenv init bash)"; echo "[$CUDAENV_PROMPT]"'
  assert_output_has "[cuda:12.4+tensorrt10?]"
  run cudaenv doctor
  assert_output_has "TensorRT 10 is not installed" "download its archive for CUDA 12"
  assert_output_lacks "fix: cudaenv install"
}

@test "it is understood however it is typed" {
  local spelling view
  view=$(cudaenv prefix 12.4 --with nccl=2.21)
  for spelling in NCCL=2.21 nccl==2.21.5 nccl=v2.21 nccl=nccl-2.21 nccl=nccl-2.21.5-cuda12; do
    assert_equal "$(cudaenv prefix 12.4 --with "$spelling")" "$view"
  done
  for spelling in 'NCCL = "2.21"' 'nccl: 2.21' nccl2.21 nccl-2.21; do
    printf '%s\r\n12.4\r\n' "$spelling" >.cudaversion
    assert_equal "$(cudaenv prefix)" "$view"
  done
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  assert_equal "$(cudaenv prefix 12.4 --with cudnn=9)" "$(cudaenv prefix 12.4 --cudnn 9)"
}

@test "a toolkit that was named after a kind still answers to that name" {
  cudaenv add "$CUDA" --name tensorrt
  printf 'tensorrt\nnccl 2.21\n' >.cudaversion
  assert_equal "$(cudaenv current --bare)" tensorrt
}

@test "a use drops the pin's components, and 'use -' and --unset bring them back" {
  printf '12.4\nnccl 2.21\n' >.cudaversion
  run bash -c 'eval "$(cudaenv init bash)"
    for words in "--with nccl=2.27" 12.4 - --unset; do cudaenv use $words 2>/dev/null; echo "$CUDAENV_PROMPT/${NCCL_HOME##*@}"; done'
  assert_equal "${lines[*]}" "cuda:12.4+nccl2.27/nccl-2.27.7-cuda12 cuda:12.4/ cuda:12.4+nccl2.27/nccl-2.27.7-cuda12 cuda:12.4+nccl2.21/nccl-2.21.5-cuda12"
}

@test "views of different content have different names, so neither changes the other" {
  make_component "$CUDA" 2.18.3 12.4 lib64
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  mkdir -p "$T/compilers" "$CUDA/include/crt"
  for name in {gcc,g++}-{12,14}; do install /dev/null "$T/compilers/$name"; done
  ln -s gcc-14 "$T/compilers/gcc"
  echo '#if __GNUC__ > 13' >"$CUDA/include/crt/host_config.h"
  fitted=$(PATH=$T/compilers:$PATH cudaenv prefix 12.4)
  mkdir "$T/older" && install /dev/null "$T/older/gcc-9" && ln -s gcc-9 "$T/older/gcc"
  PATH=$T/older:$PATH
  plain=$(cudaenv prefix 12.4) without=$(cudaenv prefix 12.4 --with nccl=none)
  assert_equal "${plain##*/} ${without##*/}" "12.4.1@cudnn-9.1.0-cuda12 12.4.1@cudnn-9.1.0-cuda12@_no-nccl"
  [[ $fitted == "$plain"@_gcc-12-* && -e $fitted/host-compiler/g++ && ! -e $plain/host-compiler ]]
  [[ -e $plain/lib64/libnccl.so && ! -e $without/lib64/libnccl.so ]]
}

@test "a toolkit that holds just the named copy needs no view" {
  make_component "$CUDA" 2.18.3 12.4 lib64
  assert_equal "$(cudaenv exec 12.4 --with nccl=2.18 -- printenv NCCL_HOME)" "$CUDA"
}

@test "a folder with cuDNN and NCCL is set aside, and one with another maker's plug-in stays" {
  make_cudnn "$T/both" 9.1.0 12.4 lib
  make_component "$T/both" 2.18.3 12.4
  fake_library "$T/plugin/lib/libnccl-net.so" libnccl-net.so
  export LD_LIBRARY_PATH=$T/both/lib:$T/plugin/lib
  assert_equal "$(cudaenv exec 12.4 --cudnn none -- printenv LD_LIBRARY_PATH)" "$CUDA/lib64:$T/plugin/lib"
  assert_equal "$(cudaenv exec 12.4 --with nccl=2.21 -- printenv LD_LIBRARY_PATH | cut -d : -f 2-)" "$T/plugin/lib"
}

@test "the places that are searched for the other kinds bring no cuDNN into old pins" {
  make_cudnn "$SYS/usr/local" 9.1.0 12.4 lib
  make_cudnn "$SYS/opt/nccl-a" 9.1.0 12.4 lib
  cudaenv scan && cudaenv scan
  assert_equal "$(cudaenv list --json | jq -c .cudnn)" '[]'
}

@test "they are kept in a file of their own, with the kinds of later releases" {
  cudaenv scan
  assert_equal "$(grep -c nccl "$ROOT/registry.toml")" 0
  printf '\n[[component]]\nkind = "future"\nname = "f-1"\nextra = [1, 2]\n' >>"$ROOT/components.toml"
  cudaenv remove nccl-2.21
  cudaenv scan
  assert_equal "$(listed_copies)" "nccl-2.27.7-cuda12 $SYS/opt/nccl-b"
  assert_equal "$(grep -cE "future|f-1|extra" "$ROOT/components.toml")" 3
  echo '[[component' >>"$ROOT/components.toml"
  refused 1 "$ROOT/components.toml:" list
}

@test "a site's components serve its users" {
  CUDAENV_ROOT=$SYS/opt/cudaenv cudaenv scan
  assert_equal "$(loaded_file 12.4 --with nccl=2.21)" "$SYS/opt/nccl-a/lib/libnccl.so.2.21.5"
  [[ ! -e $ROOT/components.toml ]]
}

@test "the system link takes components, 'link -' finds them again, and neither can be deleted meanwhile" {
  make_component parts/nccl 2.18.3 12.4
  cudaenv install "$(pack_folder parts/nccl nccl_2.18.3-1+cuda12.4)" --yes
  cudaenv link 12.4 --with nccl=2.18 --force
  refused 1 "is in use by" uninstall nccl-2.18
  refused 1 "points at a view of it" remove nccl-2.18
  cudaenv link 12.4 --force
  [[ ! -e $SYS/usr/local/cuda/lib64/libnccl.so ]]
  cudaenv link - --force
  assert_equal "$(realpath "$SYS/usr/local/cuda/lib64/libnccl.so")" "$ROOT/nccl/nccl-2.18.3-cuda12/lib/libnccl.so.2.18.3"
}

@test "each node of a cluster is told the selected copy by name" {
  mkdir bin
  printf '#!/bin/sh\necho "$*" >%s/asked\n' "$T" >bin/srun && chmod +x bin/srun
  PATH=$PWD/bin:$PATH refused 1 "no node answered" verify 12.4 --with nccl=2.21 --slurm
  [[ $(<"$T/asked") == *"verify-node 12.4.1 --cudnn none --with nccl=nccl-2.21.5-cuda12" ]]
}

@test "a module does without a component that has no build for its toolkit, and says so" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  refused 0 "the module of 11.8.0 does without: NCCL 2.27.7 is built for CUDA 12" export modules modules --with nccl
  assert_equal "$(grep -l NCCL_HOME modules/cuda/*)" modules/cuda/12.4
}

@test "verify --full runs NCCL's all-reduce over loopback, and calls a kind without an operation loaded" {
  FAKE_CODE+='
#include <stdlib.h>
#include <string.h>
static float factor;
const char* ncclGetErrorString(int status) { return "unhandled system error"; }
int ncclCommInitAll() { return strcmp(getenv("NCCL_SOCKET_IFNAME"), "lo") || getenv("NCCL_FAILS") ? 2 : 0; }
int ncclRedOpCreatePreMulSum(int* operation, float* scalar) { factor = getenv("NCCL_COPIES") ? 1 : *scalar; return 0; }
int ncclAllReduce(float* from, float* to, long count) { while (count--) to[count] = from[count] * factor; return 0; }'
  make_component "$SYS/opt/nccl-a" 2.21.5 12.4
  use_kind tensorrt
  make_component "$SYS/opt/TensorRT-10" 10.3.0 12.4
  make_driver 550.54.14 12.4
  rm "$CUDA/bin/nvcc"
  printf '12.4\nnccl 2.21\ntensorrt 10\n' >.cudaversion
  stages() { cudaenv verify "$@" --json | jq -r '.stages[] | select(.name | test("nccl|tensorrt")) | "\(.status): \(.detail)"'; }
  assert_equal "$(stages | sort -u)" "skipped: loaded; --full also runs the kinds that it can"
  assert_equal "$(NCCL_SOCKET_IFNAME=eth0 stages --full)" "ok: a PreMulSum all-reduce of one rank, over loopback, matches the CPU's
skipped: loaded; the probe has no operation for it"
  NCCL_COPIES=1 refused 3 "the all-reduce gave wrong numbers" verify --full
  NCCL_FAILS=1 refused 3 "ncclCommInitAll gave error 2 (unhandled system error)" verify --full
  assert_output_lacks "busy or full"
}

@test "TensorRT: the full library stands for its lean one, and its version may be another macro" {
  use_kind tensorrt
  root=$SYS/usr/local/TensorRT-10.11.0.33
  make_component "$root" 10.11.0 12.9 "targets/$HOSTTYPE-linux-gnu/lib"
  ln -s "targets/$HOSTTYPE-linux-gnu/lib" "$root/lib"
  fake_versioned "$root/lib" libnvinfer_lean.so.10 10.11.0
  fake_library "$root/lib/libnvinfer_builder_resource.so.10.11.0" resource
  printf '#define TRT_%s_ENTERPRISE %s\n#define NV_TENSORRT_%s TRT_%s_ENTERPRISE //!< a comment\n' \
    MAJOR 10 MAJOR MAJOR MINOR 11 MINOR MINOR PATCH 0 PATCH PATCH >"$root/include/NvInferVersion.h"
  view=$(cudaenv prefix 12.4 --with tensorrt)
  assert_equal "$(listed_copies)" "tensorrt-10.11.0-cuda12 $root"
  ls -L "$view"/{include/NvInferVersion.h,lib64/libnvinfer{.so,_lean.so,_builder_resource.so.10.11.0}}
}

@test "cuTENSOR: an archive with a folder for each CUDA gives the toolkit's" {
  use_kind cutensor
  for cuda in 11.0 11 12; do make_component parts/flat 2.2.0 "$cuda" "lib/$cuda"; done
  cudaenv add parts/flat/lib/12
  assert_equal "$(loaded_file 12.4 --with cutensor)" "$PWD/parts/flat/lib/12/libcutensor.so.2.2.0"
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  make_toolkit "$SYS/usr/local/cuda-13.0" 13.0.96
  mirror_add cutensor 2.2.0 libcutensor 2.2.0.0 parts/flat
  cudaenv install 11.8 --with cutensor --yes
  cmp "$ROOT/cutensor/cutensor-2.2.0-cuda11/lib/libcutensor.so" parts/flat/lib/11/libcutensor.so
  refused 1 "there is no download of cuTENSOR for CUDA 13.0" install 13.0 --with cutensor --yes
}

@test "NVSHMEM: its plug-ins, its static library and its CMake package come along, from a shared prefix too" {
  use_kind nvshmem
  make_component "$T/env" 3.5.19 12.9
  mkdir -p "$T"/env/{conda-meta,lib/cmake/nvshmem,include/device} "$CUDA/lib64/cmake/thrust"
  touch "$T"/env/{lib/{nvshmem_transport_ucx.so.4,libnvshmem_device.a,libz.so.1},include/zlib.h}
  cudaenv add "$T/env"
  view=$(cudaenv prefix 12.4 --with nvshmem)
  ls -dL "$view"/{include/device,lib64/{nvshmem_transport_ucx.so.4,libnvshmem_device.a,cmake/{nvshmem,thrust}}}
  [[ ! -e $view/lib64/libz.so.1 && ! -e $view/include/zlib.h && ! -e $CUDA/lib64/cmake/nvshmem ]]
}

@test "files of two kinds are refused together, and one bad download installs none of an order" {
  make_component parts/nccl 2.18.3 12.4
  use_kind cutensor
  make_component parts/cutensor 2.3.1 12.4
  refused 1 "these files hold NCCL and cuTENSOR" install "$(pack_folder parts/nccl a)" "$(pack_folder parts/cutensor b)" --yes
  mirror_cudnn 9.1.0 12.4
  mirror_add cutensor 2.4.0 libcutensor 2.4.0.1 parts/cutensor 12
  refused 1 "turned out to hold cuTENSOR 2.3.1" install 12.4 --cudnn 9 --with cutensor --yes
  assert_equal "$(find "$ROOT"/{cudnn,cutensor} -mindepth 1)" ''
}
