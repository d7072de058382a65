# shellcheck shell=bash disable=SC2154 # bats sets output and status
# Stand-ins for PyTorch and for the packages that are built on it. It needs doctor.bash, and SITE.

# wheel NAME-VERSION FOLDER [REQUIREMENT...]: a package that owns the files in that folder of SITE.
wheel() {
  local info=$SITE/$1.dist-info requirement
  mkdir -p "$info"
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "${1%%-*}" "${1#*-}" >"$info/METADATA"
  for requirement in "${@:3}"; do echo "Requires-Dist: $requirement" >>"$info/METADATA"; done
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n' >"$info/WHEEL"
  : >"$info/RECORD"
  (cd "$SITE" && find "$2" "${info##*/}" -type f -printf '%p,,\n') >"$T/record" && mv "$T/record" "$info/RECORD"
}

# torch_with_c10 VERSION CUDA [REQUIREMENT...]: its libc10.so defines c10::check(long).
torch_with_c10() {
  library "$SITE/torch/lib/libc10.so" 'void _ZN3c105checkEl() {}'
  library "$SITE/torch/lib/libtorch_cuda.so"
  # shellcheck disable=SC2016 # for the loader
  make_torch "$1" "$2" "sm_80 sm_90" "$SITE"/torch/lib/lib{c10,torch_cuda}.so '-Wl,-rpath,$ORIGIN' ${TORCH_NEEDS:+"$TORCH_NEEDS"}
  wheel "torch-$1" torch "${@:3}"
}

# extension FILE CUDA_MAJOR [SYMBOL]: linked against PyTorch and that runtime, with no search path, as real ones are.
extension() {
  local symbol=${3:-_ZN3c105checkEl}
  library "$SITE/$1" "void $symbol(); void run() { $symbol(); }" "$(needing libc10.so)" "$(needing libtorch_cuda.so)" \
    "$(needing "libcudart.so.$2")"
}

# without_loader_cache PROGRAM ARGUMENT...: hides the machine's own CUDA from it, as the sandbox does from doctor.
without_loader_cache() {
  "$(readelf -p .interp "$1" | grep -o '/.*')" --inhibit-cache "$@"
}

# real_load FILE...: has the real loader open them in turn, as Python would. Sets output and status.
real_load() {
  [[ -x $T/load ]] || build_c "$T/load" '#include <dlfcn.h>
    #include <stdio.h>
    int main(int n, char **files) { while (*++files) if (!dlopen(*files, RTLD_NOW)) return puts(dlerror()), 1; }' -ldl
  run without_loader_cache "$T/load" "$@"
}

# real_import FILE: the same, after PyTorch.
real_import() {
  real_load "$SITE/torch/lib/libtorch_python.so" "$SITE/$1"
}

# for_newer_system FILE SONAME VERSION [FLAG...]: a library that needs that symbol version of the system's SONAME.
for_newer_system() {
  echo "$3 { recent; };" >"$T/versions"
  library "$T/builder/$2" 'void recent() {}' -nostdlib "-Wl,--version-script=$T/versions"
  library "$1" 'void recent(); void run() { recent(); }' -nostdlib "$T/builder/$2" "${@:4}"
}

# has_alarms COUNT: the last report has so many errors and warnings.
has_alarms() {
  local alarms
  alarms=$(jq '[.findings[] | select(.severity != "note")]' <<<"$REPORT")
  [[ $(jq length <<<"$alarms") == "$1" ]] || fail "expected $1 in: $alarms"
}
