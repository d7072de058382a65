# shellcheck shell=bash
# Small stand-ins for toolkits and cuDNNs, in the shapes of the real ones.

# fake_library FILE SONAME [KIND]: a shared library. KIND names the behaviour in tests/fakes that it gets.
fake_library() {
  local file=$1 soname=$2 kind=${3-}
  local archive=$BUILD/tests/fakes/lib$kind.a built=$BUILD/tests/fakes/linked/$soname-$kind inputs=(-x c /dev/null)
  [[ ! -e $archive ]] || inputs=("-Wl,--whole-archive" "$archive" "-Wl,--no-whole-archive")
  if [[ ! -e $built || $archive -nt $built ]]; then
    mkdir -p "${built%/*}"
    cc -shared "-Wl,-soname,$soname" "${inputs[@]}" -ldl -o "$built.$BASHPID" && mv "$built.$BASHPID" "$built"
  fi
  mkdir -p "${file%/*}"
  cp "$built" "$file"
}

# fake_versioned FOLDER SONAME VERSION [KIND]: the real file, with its soname link and its link for the linker.
fake_versioned() {
  local folder=$1 soname=$2 stem=${2%%.so*}
  local file=$stem.so.$3
  fake_library "$folder/$file" "$soname" "${4-}"
  [[ $file == "$soname" ]] || ln -sf "$file" "$folder/$soname"
  ln -sf "$soname" "$folder/$stem.so"
}

# soname_of MAJOR.MINOR LIBRARY: empty if that toolkit has no such library.
soname_of() {
  awk -F '\t' -v cuda="$1" -v name="$2" '
    $1 == "cuda" { for (i = 2; i <= NF; i++) if ($i == name) column = i }
    $1 "" == cuda "" { listed = 1; if ($column != "-") print $column }
    END { if (!listed) print "lib" name ".so." int(cuda) }' "$REPO/data/sonames.tsv"
}

# fake_runtime FOLDER BUILD: the runtime of a build such as 11.2.152.
fake_runtime() {
  fake_versioned "$1" "$(soname_of "${2%.*}" cudart)" "$2" cudart
}

fake_nvcc() {
  mkdir -p "$1"
  printf '#!/bin/sh\necho "Cuda compilation tools, release %s, V%s"\n' "${2%.*}" "$2" >"$1/nvcc"
  chmod +x "$1/nvcc"
  # shellcheck disable=SC2016 # nvcc's own syntax
  echo 'TOP = $(_HERE_)/..' >"$1/nvcc.profile"
}

fake_headers() {
  local major minor
  IFS=. read -r major minor _ <<<"$2"
  mkdir -p "$1"
  echo "#define CUDA_VERSION $((major * 1000 + minor * 10))" >"$1/cuda.h"
  echo "#define CUDART_VERSION  $((major * 1000 + minor * 10))" >"$1/cuda_runtime_api.h"
  : >"$1/cuda_runtime.h"
}

# make_toolkit ROOT BUILD: a toolkit as the runfile leaves it, with nvcc, headers and the runtime.
make_toolkit() {
  local root=$1 target=targets/$HOSTTYPE-linux
  fake_nvcc "$root/bin" "$2"
  fake_headers "$root/$target/include" "$2"
  fake_runtime "$root/$target/lib" "$2"
  mkdir -p "$root/$target/lib/stubs" "$root/nvvm/libdevice"
  : >"$root/nvvm/libdevice/libdevice.10.bc"
  ln -s "$target/include" "$root/include"
  ln -s "$target/lib" "$root/lib64"
}

# make_cudnn ROOT VERSION CUDA [LIB [INCLUDE]]: cuDNN 8.1.0, say, built for CUDA 11.2, in ROOT/lib64 and ROOT/include.
make_cudnn() {
  local version=$2 cuda=$3 lib=$1/${4:-lib64} include=$1/${5:-include} major minor patch part parts=() header=cudnn.h
  IFS=. read -r major minor patch <<<"$version"
  ((major != 8)) || parts=(ops_infer ops_train cnn_infer cnn_train adv_infer adv_train)
  ((major < 9)) || parts=(graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled)
  fake_versioned "$lib" "libcudnn.so.$major" "$version" cudnn
  for part in "${parts[@]}"; do
    fake_versioned "$lib" "libcudnn_$part.so.$major" "$version"
  done
  # The fake learns its CUDA from its own tail. Real cuDNNs from 8 on name their cuBLAS in the same way.
  printf '\0libcublas.so.%s\0built for %s\0' "${cuda%%.*}" "$cuda" >>"$lib/libcudnn.so.$version"
  mkdir -p "$include"
  if ((major >= 8)); then
    echo '#include "cudnn_version.h"' >"$include/cudnn.h"
    header=cudnn_version.h
  fi
  printf '#define CUDNN_MAJOR %s\n#define CUDNN_MINOR %s\n#define CUDNN_PATCHLEVEL %s\n' \
    "$major" "$minor" "$patch" >"$include/$header"
}

# add_library ROOT BUILD NAME: gives a toolkit from make_toolkit its nvrtc, cublas, cufft and so on.
add_library() {
  fake_versioned "$1/lib64" "$(soname_of "${2%.*}" "$3")" "$2" "$3"
}

# tell_fake FILE SETTING...: appends settings to a fake library. Of two with one key, the earlier counts.
# FUNCTION=ACTION makes a function crash, abort, exit, hang, give wrong numbers ("wrong"), or return a status.
tell_fake() {
  printf '\n%s\n' "${@:2}" >>"$1"
}

# make_driver VERSION CUDA [SETTING...]: a driver such as 550.54.14, whose ceiling is CUDA, in the sysroot: the kernel
# module's version, libcuda and NVML. It has one A100 unless told otherwise. Sets DRIVER to its libraries' folder.
#   gpu=NAME,CAPABILITY[,MIB]   once a GPU; gpu=none for no GPU     exclusive=1   persistent=0   mig=INSTANCES
#   process=PID,MIB[,GPU]       once a process
#   cuInit=803   cuInit=crash   cuDevicePrimaryCtxRetain=46   cuLaunchKernel=wrong   nvmlInit_v2=hang   ...
make_driver() {
  local version=$1 cuda=$2 library setting settings=()
  shift 2
  [[ " $*" == *" gpu="* ]] || settings=("gpu=NVIDIA A100-SXM4-40GB,8.0,40960")
  for setting in "$@"; do
    [[ $setting == gpu=none ]] || settings+=("$setting")
  done
  DRIVER=$SYS/usr/lib/$HOSTTYPE-linux-gnu
  rm -f "$DRIVER"/libcuda.so* "$DRIVER"/libnvidia-ml.so*
  fake_versioned "$DRIVER" libcuda.so.1 "$version" cuda
  fake_versioned "$DRIVER" libnvidia-ml.so.1 "$version" nvml
  for library in libcuda libnvidia-ml; do
    tell_fake "$DRIVER/$library.so.1" "driver=$version" "cuda=$cuda" "${settings[@]}"
  done
  mkdir -p "$SYS/sys/module/nvidia" "$SYS/proc/driver/nvidia"
  echo "$version" >"$SYS/sys/module/nvidia/version"
  echo "NVRM version: NVIDIA UNIX $HOSTTYPE Kernel Module  $version  Thu Feb 22 01:44:30 UTC 2024" \
    >"$SYS/proc/driver/nvidia/version"
}

# make_packages FOLDER COUNT: a venv whose packages each list 100 files.
make_packages() {
  local site=$1/lib/python3.11/site-packages i
  mkdir -p "$site"
  touch "$1/pyvenv.cfg"
  seq -f "$site/package%g-1.0.dist-info" "$2" | xargs mkdir
  for ((i = 1; i <= $2; i++)); do
    printf "package$i/module%s.py,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,100\n" {1..100} >"$site/package$i-1.0.dist-info/RECORD"
  done
}
