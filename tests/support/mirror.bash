# shellcheck shell=bash
# Mirrors of NVIDIA's download host, and the files that people download from it by hand. Needs fakes.bash.
# The mirror is $MIRROR, by default the sandbox's $T/mirror.

PLATFORM=linux-${HOSTTYPE/aarch64/sbsa}

redist_folder() {
  echo "${MIRROR:-$T/mirror}/compute/$1/redist"
}

# mirror_list PRODUCT RELEASE COMPONENT VERSION FILE [CUDA]: copies an archive into the mirror, and into the
# release's manifest and the index. CUDA, a major, makes it one of the component's variants.
mirror_list() {
  local base manifest path=$3/$PLATFORM/${5##*/} old='{}'
  base=$(redist_folder "$1")
  manifest=$base/redistrib_$2.json
  mkdir -p "$base/${path%/*}"
  mv "$5" "$base/$path"
  [[ ! -e $manifest ]] || old=$(<"$manifest")
  jq --arg component "$3" --arg version "$4" --arg platform "$PLATFORM" --arg variant "${6:+cuda$6}" \
    --arg path "$path" --arg size "$(stat -c %s "$base/$path")" --arg sum "$(sha256sum <"$base/$path")" '
      .release_date = "2024-01-01"
      | .[$component] += {name: $component, version: $version}
      | setpath([$component, $platform, $variant] - [""]; {relative_path: $path, sha256: $sum[:64], size: $size})
    ' <<<"$old" >"$manifest"
  echo "<a href='redistrib_$2.json'>redistrib_$2.json</a>" >>"$base/index.html"
}

# pack_folder FOLDER NAME: prints the path of NAME.tar.xz, which holds FOLDER under the name NAME.
pack_folder() {
  echo "the licence of $2" >"$1/LICENSE"
  XZ_OPT='-0 -T1' tar -C "$1" --transform "s,^\.,$2,S" -cJf "${1%/*}/$2.tar.xz" . && echo "${1%/*}/$2.tar.xz"
}

# mirror_add PRODUCT RELEASE COMPONENT VERSION FOLDER [CUDA]: packs a folder in NVIDIA's shape and lists it.
mirror_add() {
  local archive
  archive=$(pack_folder "$5" "$3-$PLATFORM-$4${6:+_cuda$6}-archive") || return
  mirror_list "$1" "$2" "$3" "$4" "$archive" "${6-}"
}

# nvidia_pkgconfig FOLDER MAJOR.MINOR: the runtime's file as NVIDIA ships it, with paths that do not exist.
nvidia_pkgconfig() {
  mkdir -p "$1"
  cat >"$1/cudart-$2.pc" <<END
cudaroot=/usr/local/cuda-$2
libdir=\${cudaroot}/targets/$HOSTTYPE-linux/lib
includedir=\${cudaroot}/targets/$HOSTTYPE-linux/include

Name: cudart
Description: CUDA Runtime Library
Version: $2
Libs: -L\${libdir} -lcudart
Cflags: -I\${includedir}
END
}

# real_mirror: prints the folder of a mirror with CUDA 13.2.0 and cuDNN 9.20.0, 1.5 GB unpacked. The files are
# NVIDIA's, taken from conda-forge's packages and put back into the shape of the archives. Needs real.bash.
real_mirror() {
  local MIRROR=$TEST_CACHE/mirror-13.2 prefix
  if [[ ! -e $MIRROR.done ]]; then
    prefix=$(real_toolkit 13) || return
    rm -rf "$MIRROR"
    (fill_real_mirror "$prefix" "$MIRROR/parts") >&2 || return
    rm -rf "$MIRROR/parts"
    touch "$MIRROR.done"
  fi
  echo "$MIRROR"
}

fill_real_mirror() {
  local prefix=$1 parts=$2 target part
  target=$(echo "$prefix"/targets/*-linux)
  take() { mkdir -p "$parts/$1" && cp -al "${@:2}" "$parts/$1"; }
  take cuda_nvcc/bin "$prefix"/bin/{nvcc,ptxas,nvlink,fatbinary,cudafe++,bin2c,__nvcc_device_query,crt} &&
    take libnvvm "$prefix/nvvm" &&
    take libnvptxcompiler/lib "$target"/lib/libnvptxcompiler* &&
    take cuda_cudart "$target/include" &&
    take cuda_cudart/lib "$target"/lib/libcuda{rt,devrt}* &&
    take cuda_nvrtc/lib "$target"/lib/libnvrtc* &&
    take libcublas/lib "$target"/lib/libcublas* &&
    take cudnn/lib "$prefix"/lib/libcudnn* &&
    take cudnn/include "$prefix"/include/cudnn* || return
  mkdir -p "$parts"/{cuda_crt,cuda_cccl}/include
  mv "$parts/cuda_cudart/include/crt" "$parts/cuda_crt/include"
  mv "$parts/cuda_cudart/include/cccl" "$parts/cuda_cccl/include"
  nvidia_pkgconfig "$parts/cuda_cudart/pkg-config" 13.2
  # conda-forge patches the profile. These are the paths that NVIDIA's own has, lib64 among them.
  cat >"$parts/cuda_nvcc/bin/nvcc.profile" <<'END'
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
SYSTEM_INCLUDES += "-isystem" "$(TOP)/$(_TARGET_DIR_)/include/cccl" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
END
  for part in cuda_{nvcc,cudart,crt,cccl,nvrtc} lib{nvvm,nvptxcompiler,cublas}; do
    mirror_add cuda 13.2.0 "$part" 13.2.51 "$parts/$part" || return
  done
  mirror_add cudnn 9.20.0 cudnn 9.20.0.48 "$parts/cudnn" 13
}

# mirror_toolkit RELEASE BUILD: a release of three small archives: nvcc, the runtime, and cuBLAS of 300 KB.
mirror_toolkit() {
  local release=$1 build=$2 parts part
  parts=$(mktemp -d)
  fake_nvcc "$parts/cuda_nvcc/bin" "$build"
  mkdir -p "$parts/cuda_nvcc/nvvm/libdevice"
  : >"$parts/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
  fake_headers "$parts/cuda_cudart/include" "$build"
  fake_runtime "$parts/cuda_cudart/lib" "$build"
  nvidia_pkgconfig "$parts/cuda_cudart/pkg-config" "${build%.*}"
  fake_versioned "$parts/libcublas/lib" "libcublas.so.${build%%.*}" "$build"
  head -c 300000 /dev/urandom >"$parts/libcublas/lib/libcublas_static.a"
  for part in cuda_nvcc cuda_cudart libcublas; do
    mirror_add cuda "$release" "$part" "$build" "$parts/$part"
  done
  rm -rf "$parts"
}

# mirror_cudnn RELEASE CUDA: cuDNN 8.7.0, say, as the variant for CUDA 10.2.
mirror_cudnn() {
  local parts
  parts=$(mktemp -d)
  make_cudnn "$parts/cudnn" "$1" "$2" lib
  mirror_add cudnn "$1" cudnn "$1.1" "$parts/cudnn" "${2%%.*}"
  rm -rf "$parts"
}

# serve_mirror [FAULT...]: serves the mirror on loopback, with the faults that mirror_server.py describes, and points
# CUDAENV_MIRROR at it. Requests are logged in $T/requests. Call stop_mirror in teardown.
serve_mirror() {
  local address
  stop_mirror
  : >"$T/requests"
  read -r MIRROR_PID address < <(python3 -S "$REPO/tests/support/mirror_server.py" "${MIRROR:-$T/mirror}" \
    "$T/requests" "$@" 3>&-)
  export CUDAENV_MIRROR=${address:?the server did not start}
}

stop_mirror() {
  [[ -z ${MIRROR_PID-} ]] || kill "$MIRROR_PID"
  MIRROR_PID=
}

# make_runfile FILE BUILD [COMMANDS]: a runfile that installs a fake toolkit, and a file `installed-by` with its user
# and arguments. COMMANDS run in $dir afterwards. It gets in by `cudaenv install FILE`, or by table_file.
make_runfile() {
  local parts script=./cuda-installer
  parts=$(mktemp -d)
  make_toolkit "$parts" "$2"
  nvidia_pkgconfig "$parts/pkgconfig" "${2%.*}"
  [[ $2 != [6-9].* && $2 != 10.0.* ]] || script+=.pl
  cat >"$1" <<END
#!/bin/sh
# This script was generated using Makeself 2.1.4
label="NVIDIA CUDA PACKAGE"
script="$script"
for word; do case \$word in --toolkitpath=*) dir=\${word#*=} ;; esac; done
mkdir -p "\$dir" && sed '1,/^exit\$/d' "\$0" | base64 -d | tar -C "\$dir" -xz && cd "\$dir" || exit 1
ln -sfn "\$dir/targets/$HOSTTYPE-linux/lib" lib64
echo "\$(id -u) \$(id -G) \$*" >installed-by
${3-}
exit
END
  chmod 755 "$parts"
  tar -C "$parts" -cz . | base64 >>"$1"
  rm -rf "$parts"
}

# table_file runfiles RELEASE, or table_file cudnn-archives RELEASE CUDA: prints the place in the mirror of the file
# that a table of data/ names. A fake that is put there is refused for its checksum, until use_build_that_lists.
table_file() {
  local url file
  url=$(awk -v release="$2" -v kind="${3:-$PLATFORM}" '$1 "" == release && $2 "" == kind { print $3 }' "$REPO/data/$1.tsv")
  file=${MIRROR:-$T/mirror}/compute/${url#*/compute/}
  mkdir -p "${file%/*}"
  echo "$file"
}

# use_build_that_lists FILE: puts first on PATH a copy of cudaenv whose built-in table has this file's checksum in
# place of NVIDIA's. Its code is unchanged, so the check itself still runs.
use_build_that_lists() {
  local listed actual
  listed=$(grep -hF "/compute/${1##*/compute/}" "$REPO"/data/{runfiles,cudnn-archives}.tsv | cut -f 4)
  actual=$(sha256sum <"$1")
  if [[ ! -d $T/relisted ]]; then
    mkdir "$T/relisted" && cp -r "$CUDAENV_BUILD"/{bin,libexec} "$T/relisted"
    PATH=$T/relisted/bin:$PATH
  fi
  LC_ALL=C sed -i "s/$listed/${actual:0:64}/" "$T/relisted/libexec/cudaenv/cudaenv-install"
}

# make_cudnn_tgz FILE VERSION CUDA: the archive of cuDNN 3 to 8.2, whose top folder is "cuda".
make_cudnn_tgz() {
  local parts
  parts=$(mktemp -d)
  make_cudnn "$parts/cuda" "$2" "$3"
  tar -C "$parts" -czf "$1" cuda
}

# make_cudnn_v2 FILE: the flat archive of cuDNN 2.
make_cudnn_v2() {
  local parts top=cudnn-6.5-linux-x64-v2
  parts=$(mktemp -d)
  fake_versioned "$parts/$top" libcudnn.so.6.5 6.5.48 cudnn
  echo '#define CUDNN_VERSION 2000' >"$parts/$top/cudnn.h"
  tar -C "$parts" -czf "$1" "$top"
}

# cudnn_package_tree ROOT VERSION CUDA PART LIB INCLUDE: what a system package holds. PART is runtime or dev.
cudnn_package_tree() {
  local root=$1 header
  make_cudnn "$root" "$2" "$3" "$5" "$6"
  if [[ $4 == runtime ]]; then
    rm -r "${root:?}/$6" "$root/$5"/*.so
    return
  fi
  rm "$root/$5"/*.so.*
  for header in "$root/$6"/*.h; do
    mv "$header" "${header%.h}_v${2%%.*}.h"
  done
}

# make_cudnn_deb FILE VERSION CUDA [runtime|dev]: its install script would create $T/script-ran.
make_cudnn_deb() {
  local parts part=${4:-runtime} name=libcudnn${2%%.*}
  parts=$(mktemp -d)
  [[ $part == runtime ]] || name+=-dev
  cudnn_package_tree "$parts/data" "$2" "$3" "$part" "usr/lib/$HOSTTYPE-linux-gnu" "usr/include/$HOSTTYPE-linux-gnu"
  pack_deb "$1" "$parts/data" "$name" "$2.1-1+cuda$3"
}

# pack_deb FILE FOLDER PACKAGE VERSION
pack_deb() {
  local parts
  parts=$(mktemp -d)
  printf 'Package: %s\nVersion: %s\nArchitecture: all\n' "$3" "$4" >"$parts/control"
  printf '#!/bin/sh\ntouch "%s"\n' "$T/script-ran" >"$parts/postinst"
  echo 2.0 >"$parts/debian-binary"
  tar -C "$parts" -czf "$parts/control.tar.gz" ./control ./postinst
  XZ_OPT=-0 tar -C "$2" -cJf "$parts/data.tar.xz" .
  ar rc "$1" "$parts"/{debian-binary,control.tar.gz,data.tar.xz}
}

# make_cudnn_rpm FILE VERSION CUDA [runtime|dev]: likewise, by rpmbuild.
make_cudnn_rpm() {
  local parts part=${4:-runtime} name=libcudnn${2%%.*}
  parts=$(mktemp -d)
  [[ $part == runtime ]] || name+=-devel
  cudnn_package_tree "$parts/data" "$2" "$3" "$part" usr/lib64 usr/include
  cat >"$parts/spec" <<END
Name: $name
Version: $2.1
Release: 1.cuda$3
Summary: cuDNN
License: none
AutoReqProv: no
%description
%install
cp -a "$parts/data/." %{buildroot}
%post
touch "$T/script-ran"
%files
/usr
END
  rpmbuild --quiet -bb -D "_topdir $parts" -D "_tmppath $parts" -D "_dbpath $parts" -D '__os_install_post %nil' \
    -D 'debug_package %nil' -D '_build_id_links none' "$parts/spec" >&2
  mv "$parts"/RPMS/*/*.rpm "$1"
}

# make_cudnn_wheel FILE VERSION CUDA: a wheel, which has each library under its soname alone.
make_cudnn_wheel() {
  local parts file
  parts=$(mktemp -d)
  make_cudnn "$parts/nvidia/cudnn" "$2" "$3" lib
  find "$parts" -type l -delete
  for file in "$parts"/nvidia/cudnn/lib/*; do
    mv "$file" "${file%.*.*}"
  done
  mkdir "$parts/nvidia_cudnn_cu${3%%.*}-$2.1.dist-info"
  echo 'Name: nvidia-cudnn' >"$parts/nvidia_cudnn_cu${3%%.*}-$2.1.dist-info/METADATA"
  python3 -S -m zipfile -c "$1" "$parts"/*
}

# mirror_compat RELEASE DRIVER BRANCHES: lists the compat library of that CUDA release as NVIDIA does. Before 13.1 it
# is inside the whole driver's archive, and from 13.4 on it is in the driver's own manifests. Needs fit.bash.
mirror_compat() {
  local series=${1%.*} driver=$2 parts folder=compat
  parts=$(mktemp -d)
  ((${driver%%.*} >= 590)) || folder=lib
  noted_compat "$parts/top/$folder" "$driver" "$series" "$3"
  fake_library "$parts/top/$folder/libnvidia-ptxjitcompiler.so.$driver" libnvidia-ptxjitcompiler.so.1
  fake_library "$parts/top/$folder/libnvidia-gpucomp.so.$driver" "libnvidia-gpucomp.so.$driver"
  if [[ $folder == lib ]]; then
    find "$parts" -type l -delete
    fake_library "$parts/top/lib/libnvidia-ml.so.$driver" libnvidia-ml.so.1
    mkdir "$parts/top/lib32" && echo '32 bits' >"$parts/top/lib32/libcuda.so.$driver"
    mirror_add cuda "$1" nvidia_driver "$driver" "$parts/top"
  elif ((${driver%%.*} < 615)); then
    mirror_add cuda "$1" cuda_compat "$driver" "$parts/top" "$series"
  else
    mirror_add nvidia-driver "$driver" cuda_compat "$driver" "$parts/top" "$series"
  fi
  rm -rf "$parts"
}
