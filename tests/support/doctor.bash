# shellcheck shell=bash disable=SC2154 # bats sets output and status
# Scenes for doctor and match, and assertions on findings. It needs sandbox.bash and fakes.bash.

# build_c FILE SOURCE [FLAG...]: a program or, with -shared, a library. It keeps every library that it is given.
build_c() {
  mkdir -p "$(dirname "$1")"
  echo "$2" | cc -fPIC -w -o "$1" -x c - -x none -Wl,--no-as-needed,--allow-shlib-undefined "${@:3}" 2>"$T/cc.log" ||
    fail "$(<"$T/cc.log")"
}

# library FILE [SOURCE [FLAG...]]: a library whose soname is its name.
library() {
  build_c "$1" "${2-}" -shared "-Wl,-soname,${1##*/}" "${@:3}"
}

# needing SONAME: prints a file to link against, out of the loader's sight.
needing() {
  fake_library "$T/link/$1" "$1"
  echo "$T/link/$1"
}

# program FILE [FLAG...]: it leaves the file "ran" behind if anyone runs it.
program() {
  build_c "$1" "int main() { creat(\"$T/ran\", 0600); }" "${@:2}"
}

# full_toolkit ROOT BUILD: with its math libraries, their headers, ptxas, and CUPTI outside lib64.
full_toolkit() {
  local name soname
  make_toolkit "$1" "$2"
  cp "$1/bin/nvcc" "$1/bin/ptxas"
  for name in cublas cublasLt cufft curand cusolver cusparse; do
    soname=$(soname_of "${2%.*}" $name)
    [[ -z $soname ]] || fake_versioned "$1/lib64" "$soname" "${soname#*.so.}.1.2"
  done
  fake_versioned "$1/extras/CUPTI/lib64" "$(soname_of "${2%.*}" cupti)" 2020.1.1
  fake_library "$1/lib64/stubs/libcuda.so" libcuda.so.1
  touch "$1"/include/{cublas_v2,cufft,curand,cusolverDn,cusparse}.h
}

# on_path ROOT: as the usual start-up lines do.
on_path() {
  export PATH=$1/bin:$PATH LD_LIBRARY_PATH=$1/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# with_gcc MAJOR: makes that the default compiler of what doctor sees. Call it after the scene is built.
with_gcc() {
  mkdir -p "$T/gcc"
  printf '#!/bin/sh\necho %s\n' "$1" >"$T/gcc/gcc-$1"
  chmod +x "$T/gcc/gcc-$1"
  ln -sf "gcc-$1" "$T/gcc/gcc"
}

# cache_folders FOLDER...: lists them in ld.so.conf, and has the real ldconfig make the sysroot's cache.
cache_folders() {
  mkdir -p "$SYS/etc/ld.so.conf.d"
  echo 'include /etc/ld.so.conf.d/*.conf' >"$SYS/etc/ld.so.conf"
  printf '%s\n' "$@" | tee "$SYS/etc/ld.so.conf.d/cuda.conf" >"$T/folders.conf"
  PATH=$PATH:/sbin:/usr/sbin ldconfig -X -i -C "$SYS/etc/ld.so.cache" -f "$T/folders.conf"
}

# make_card DEVICE_ID: an NVIDIA card on the PCI bus.
make_card() {
  local folder=$SYS/sys/bus/pci/devices/0000:01:00.0
  mkdir -p "$folder"
  echo 0x10de >"$folder/vendor"
  echo 0x030000 >"$folder/class"
  echo "0x$1" >"$folder/device"
}

# make_venv: an activated environment. Sets SITE.
make_venv() {
  export VIRTUAL_ENV=$T/venv
  SITE=$VIRTUAL_ENV/lib/python3.11/site-packages
  mkdir -p "$SITE"
  echo 'include-system-site-packages = false' >"$VIRTUAL_ENV/pyvenv.cfg"
  program "$VIRTUAL_ENV/bin/python" "$@"
}

# package NAME-VERSION [FILE...]
package() {
  mkdir -p "$SITE/$1.dist-info"
  printf '%s,sha256=0,1\n' "${@:2}" >"$SITE/$1.dist-info/RECORD"
}

# make_tensorflow VERSION [BUILD_INFO]
make_tensorflow() {
  package "tensorflow-$1"
  mkdir -p "$SITE/tensorflow/python/platform"
  echo "${2-}" >"$SITE/tensorflow/python/platform/build_info.py"
  fake_library "$SITE/tensorflow/libtensorflow_framework.so.2" libtensorflow_framework.so.2
}

# make_torch VERSION CUDA [TARGETS [FLAG...]]: with the runtime's wheel, which it finds through its RPATH.
make_torch() {
  local runtime
  runtime=$SITE/nvidia/cuda_runtime/lib/$(soname_of "$2" cudart)
  package "torch-$1"
  package "nvidia_cuda_runtime_cu${2%.*}-$2.127"
  fake_library "$runtime" "${runtime##*/}"
  # shellcheck disable=SC2016 # for the loader
  library "$SITE/torch/lib/libtorch_python.so" "const char *targets() { return \"${3-}\"; }" "$runtime" "${@:4}" \
    '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../../nvidia/cuda_runtime/lib:$ORIGIN/../../nvidia/cusparse/lib:$ORIGIN/../../nvidia/cudnn/lib'
  printf "__version__ = '%s'\ncuda: Optional[str] = '%s'\n" "$1" "$2" >"$SITE/torch/version.py"
}

# wheel_cudnn VERSION: as pip leaves it, with plain files that find each other through RUNPATH.
wheel_cudnn() {
  local lib=$SITE/nvidia/cudnn/lib major=${1%%.*} part
  package "nvidia_cudnn_cu12-$1"
  # shellcheck disable=SC2016 # for the loader
  library "$lib/libcudnn.so.$major" "const char *parts[] = {\"libcudnn_${2:-ops}.so\", \"libcudnn_${3:-graph}.so\"};" '-Wl,--enable-new-dtags,-rpath,$ORIGIN'
  for part in "${2:-ops}" "${3:-graph}"; do
    fake_library "$lib/libcudnn_$part.so.$major" "libcudnn_$part.so.$major"
  done
}

# examine ARGUMENT...: runs doctor for its JSON. The compiler is old enough for any toolkit, unless with_gcc said otherwise.
examine() {
  [[ -e $T/gcc/gcc ]] || with_gcc 4
  PATH=$T/gcc:$PATH run cudaenv doctor --json "$@"
  REPORT=$output
  [[ ! -e $T/ran ]] || fail "doctor ran a program"
}

# finds ID SEVERITY [TEXT...]: the last report has that finding, with these texts in it. Sets FIX.
finds() {
  output=$(jq -r --arg id "$1" --arg severity "$2" \
    '.findings[] | select(.id == $id and .severity == $severity) | .summary, .evidence[], "fix: " + .fix' <<<"$REPORT")
  [[ -n $output ]] || fail "expected the $2 $1 in: $(jq .findings <<<"$REPORT")" || return
  FIX=$(sed -n 's/^fix: //p' <<<"$output" | head -n 1)
  [[ $2 == note || -n $FIX ]] || fail "it has no fix: $output" || return
  [[ $2 != error ]] || assert_status 3 || return
  assert_output_has "${@:3}"
}

# is_healthy: the last report has notes at most.
is_healthy() {
  local faults
  faults=$(jq '.findings[] | select(.severity != "note")' <<<"$REPORT") || fail "$REPORT" || return
  [[ -z $faults ]] || fail "false alarm: $faults" || return
  assert_status 0
}

# fix_cures ARGUMENT...: pastes the fix of the last `finds` into this shell, after which all must be well.
fix_cures() {
  paste_commands "$FIX"
  examine "$@"
  is_healthy
}

# paste_commands TEXT: runs printed commands in this shell, and consents to what they install.
paste_commands() {
  eval "$(cudaenv init bash)"
  eval "$(sed -E 's/(^|&& )cudaenv install /&--yes /g' <<<"$1")"
}

# lacks ID: the last report has no such finding.
lacks() {
  assert_equal "$(jq --arg id "$1" '.findings[] | select(.id == $id)' <<<"$REPORT")" ""
}

# with_sudo_and_ldconfig: a sudo that only runs its command, and the real ldconfig for the sysroot's cache.
with_sudo_and_ldconfig() {
  mkdir -p "$T/admin"
  printf '#!/bin/sh\nexec "$@"\n' >"$T/admin/sudo"
  cat >"$T/admin/ldconfig" <<END
#!/bin/sh
cat "$SYS"/etc/ld.so.conf.d/*.conf >"$T/folders.conf"
PATH=/sbin:/usr/sbin:/usr/bin exec ldconfig -X -i -C "$SYS/etc/ld.so.cache" -f "$T/folders.conf"
END
  chmod +x "$T"/admin/*
  export PATH=$T/admin:$PATH
}
