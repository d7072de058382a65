# shellcheck shell=bash
# Stand-ins for what a host is fitted with. Needs fakes.bash.

# fake_gcc FOLDER MAJOR [SUFFIX]: a gcc and a g++ that state their major, and echo any other arguments after their name.
fake_gcc() {
  local name
  mkdir -p "$1"
  for name in "gcc${3-}" "g++${3-}"; do
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\n[ "$1" = -dumpversion ] && echo %s || echo "%s %s: $*"\n' "$2" "${name%"${3-}"}" "$2" >"$1/$name"
    chmod +x "$1/$name"
  done
}

# usual_gcc MAJOR: puts one first on PATH. Call it after the scene is built.
usual_gcc() {
  fake_gcc "$T/usual-$1" "$1"
  PATH=$T/usual-$1:$PATH
}

# accept_gcc ROOT MAJOR: the toolkit's headers take no newer gcc, and its nvcc passes its arguments to the first g++ on PATH.
accept_gcc() {
  mkdir -p "$1/include/crt"
  echo "#if __GNUC__ > $2" >"$1/include/crt/host_config.h"
  # shellcheck disable=SC2016 # for the script
  sed -i '2i [ "$1" = --version ] || exec g++ "$@"' "$1/bin/nvcc"
}

# with_glibc MINOR: the release of the sysroot's headers.
with_glibc() {
  mkdir -p "$SYS/usr/include"
  printf '#define\t__GLIBC__\t2\n#define\t__GLIBC_MINOR__\t%s\n' "$1" >"$SYS/usr/include/features.h"
}

# noted_compat FOLDER DRIVER CUDA BRANCHES: a compat library with its note, as in "595.45.04 13.2 535,570".
noted_compat() {
  fake_versioned "$1" libcuda.so.1 "$2" cuda
  printf 'NVIDIA Corporation\0{"format":1,"CUDA version":"%s","driver":[%s],"device":[1,2,7,8,9,10,11,12,13,14]}\0' \
    "$3" "$4" >"$T/note"
  objcopy --add-section ".note.cuda.fwd_compatibility=$T/note" "$1/libcuda.so.$2" 2>/dev/null
}

# make_node SYSROOT DRIVER MODEL...: the files in which a kernel driver states its version and its GPUs.
make_node() {
  local root=$1 model slot=0
  mkdir -p "$root/sys/module/nvidia" "$root/usr/local"
  echo "$2" >"$root/sys/module/nvidia/version"
  rm -rf "$root/proc/driver/nvidia/gpus"
  for model in "${@:3}"; do
    mkdir -p "$root/proc/driver/nvidia/gpus/0000:0$((++slot)):00.0"
    printf 'Model: \t\t %s\nIRQ:   \t\t 16\n' "$model" >"$root/proc/driver/nvidia/gpus/0000:0$slot:00.0/information"
  done
}
