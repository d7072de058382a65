#!/usr/bin/env bats
# tests/support/random_walk.py says what the walk does. WALK_SEED and WALK_STEPS choose another, or a longer one.

load ../support/sandbox
load ../support/installs
load ../support/kinds

setup_file() { make_shared_mirror; }
setup() { enter_with_mirror; }

make_stock() {
  local build cudnn version
  for build in 11.8.89 12.1.105 12.4.99 12.4.127 12.6.77; do
    make_toolkit "$T/stock/cuda-$build" "$build"
  done
  for cudnn in 9.2.0-12 9.3.0-12 8.9.7-12 8.6.0-11; do
    make_cudnn "$T/stock/cudnn-$cudnn" "${cudnn%-*}" "${cudnn#*-}.0"
  done
  # shellcheck source=/dev/null
  source "$REPO/tests/kinds/nccl.bash"
  for version in 2.21.5 2.25.1; do
    make_component "$T/stock/nccl-$version" "$version" 12.4
  done
}

# The decoys stand for a distribution's own copies, which come last on PATH and in the loader's search.
make_what_runs() {
  local soname sonames=(libcudart.so.11.0 libcudart.so.12 libcudnn.so.8 libcudnn.so.9 libnccl.so.2)
  for soname in "${sonames[@]}"; do
    fake_library "$T/decoys/$soname" "$soname"
  done
  fake_nvcc "$T/decoys" 10.1.243
  rm "$T/decoys/nvcc.profile"
  cc -x c - "-Wl,--enable-new-dtags,-rpath,$T/decoys" -ldl -o "$T/decoys/load" <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char** sonames) {
  for (int i = 1; i < count; ++i) {
    struct link_map* loaded;
    dlinfo(dlopen(sonames[i], RTLD_LAZY), RTLD_DI_LINKMAP, &loaded);
    printf("%s %s\n", sonames[i], realpath(loaded->l_name, NULL));
  }
}
END
  mkdir -p "$T/usr/bin"
  ln -s "$T/decoys/nvcc" "$T/usr/bin"
  cat >"$T/usr/bin/what-runs" <<END
#!/bin/sh
printf 'nvcc ' && realpath "\$(command -v nvcc)"
printf 'says ' && nvcc
exec $T/decoys/load ${sonames[*]}
END
  chmod +x "$T/usr/bin/what-runs"
  PATH=$PATH:$T/usr/bin
}

@test "whatever happens on two hosts, what runs is what current names, or the command fails" {
  make_stock
  make_what_runs
  python3 "$REPO/tests/support/random_walk.py" "${WALK_SEED:-1}" "${WALK_STEPS:-200}" >"$T/summary" || fail "$(<"$T/summary")"
  echo "# $(<"$T/summary")" >&3
}
