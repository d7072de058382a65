#!/usr/bin/env bats
# Views are mended when damaged, and never changed under another user.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda-12.4 VIEW=$ROOT/views/12.4.1@cudnn-9.1.0-cuda12
  make_toolkit "$CUDA" 12.4.127
  printf '#!/bin/sh\necho "ptxas $*"\n' >"$CUDA/bin/ptxas" && chmod +x "$CUDA/bin/ptxas"
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  echo 12.4 >.cudaversion
  assert_equal "$(cudaenv prefix)" "$VIEW"
}

contents() {
  (cd "$VIEW" && find . -type f -exec cksum {} + -o -printf '%P %y %l\n' | sort)
}

# Lets the view count as known to be whole, as it does once the file system's clock has moved on.
let_time_pass() {
  find "$SYS" "$ROOT/views" -exec touch -h -d yesterday {} +
  cudaenv prefix >/dev/null
}

@test "a damaged view is mended under its own name" {
  whole=$(contents)
  for damage in 'find . -type l -delete' 'rm -r ./*' 'rm -r "$PWD"' 'rm lib64/libcudnn.so.9' 'rm -r nvvm/libdevice' \
    'ln -sf /bin/true bin/nvcc' ': >bin/nvcc.profile' ': >bin/ptxas' 'rm -r lib64 && ln -s "$CUDA/lib64" lib64'; do
    let_time_pass
    (cd "$VIEW" && eval "$damage")
    assert_equal "$(cudaenv prefix)" "$VIEW"
    assert_equal "$damage: $(contents)" "$damage: $whole"
  done
  [[ ! -e $CUDA/lib64/libcudnn.so.9 ]]
}

@test "a view that is known to be whole is not listed again, and none is ever locked" {
  needs_strace
  let_time_pass
  strace -o "$T/calls" -e trace=flock,readlink,symlink cudaenv exec true
  assert_equal "$(grep -c "flock\|$VIEW" "$T/calls")" 0
  rm -r "$VIEW"
  touch "$ROOT/views/.lock" # release 1.0 may be holding it
  assert_equal "$(flock "$ROOT/views/.lock" timeout 60 cudaenv prefix)" "$VIEW"
}

@test "a host with fewer files gets a view of its own, whichever host comes first" {
  cp -a "$CUDA" "$T/login"
  cp -a "$CUDA" "$T/node" && rm -r "$T/node"/{bin,nvvm} "$T/node"/include/*
  on() { rm -r "$CUDA" && cp -a "$T/$1" "$CUDA" && cudaenv prefix; }
  whole=$(contents)
  nodes_view=$(on node)
  [[ $nodes_view == "$VIEW@_files-"* ]]
  assert_equal "$(contents)" "$whole"
  assert_equal "$(find "$nodes_view" -xtype l)" ''
  cudaenv scan
  rm -r "$ROOT/views"
  assert_equal "$(on node) $(on login)" "$nodes_view $VIEW"
}

@test "a view gains what its toolkit gains, and loses nothing" {
  touch "$CUDA/include/added.h"
  assert_equal "$(cudaenv prefix)" "$VIEW"
  [[ -e $VIEW/include/added.h ]]
  whole=$(contents)
  rm "$CUDA/include/added.h"
  [[ ! -L $(cudaenv prefix)/include/added.h ]]
  assert_equal "$(contents)" "$whole"
}

@test "a name that is given to another toolkit leaves the first one's view alone" {
  cudaenv add "$CUDA" --name mine
  first=$(cudaenv prefix mine)
  cudaenv remove mine
  make_toolkit "$T/other" 12.4.99
  cudaenv add "$T/other" --name mine
  assert_equal "$(realpath "$(cudaenv prefix mine)/bin/nvcc" "$first/bin/nvcc" | xargs)" "$T/other/bin/nvcc $CUDA/bin/nvcc"
}

@test "a program with a view in its RUNPATH runs on after remove" {
  echo 'int main() {}' | cc -x c - -x none -o app -Wl,--no-as-needed "-L$VIEW/lib64" -lcudart "-Wl,-rpath,$VIEW/lib64"
  cudaenv remove cudnn-9.1.0-cuda12
  cudaenv remove 12.4.1
  output=$(ldd app) assert_output_has "$VIEW/lib64/libcudart.so.12"
}

@test "what the user put into CUDA_HOME stays there" {
  echo mine >"$VIEW/lib64/libnccl.so.2"
  ln -s libcudart.so.12 "$VIEW/lib64/libcudart.so.11.0"
  rm "$VIEW/bin/nvcc"
  assert_equal "$(cudaenv prefix)" "$VIEW"
  [[ -e $VIEW/bin/nvcc && -L $VIEW/lib64/libcudart.so.11.0 ]]

  echo 'NVCC_APPEND_FLAGS = -O3' >>"$VIEW/bin/nvcc.profile"
  run cudaenv prefix
  assert_output_has 'nvcc.profile was edited'
  grep -q O3 "$VIEW"/bin/nvcc.profile.edited-*

  rm "$VIEW/include/cudnn.h" && echo mine >"$VIEW/include/cudnn.h"
  other=$(cudaenv prefix)
  assert_equal "$(realpath "$other/include/cudnn.h")" "$SYS/opt/cudnn/include/cudnn.h"
  assert_equal "$(cat "$VIEW/lib64/libnccl.so.2" "$VIEW/include/cudnn.h" | xargs)" 'mine mine'

  rm "$other/bin/nvcc" && echo mine >"$other/bin/nvcc"
  run cudaenv prefix
  assert_status 1
  assert_output_has "$other/bin/nvcc is not the link that cudaenv made there" 'move it away'
  mv "$other/bin/nvcc" "$T"
  assert_equal "$(cudaenv prefix)" "$other"
}

@test "a view of release 1.0 keeps its name, and its ptxas becomes a file that leads clang to the view" {
  ln -sf "$CUDA/bin/ptxas" "$VIEW/bin/ptxas"
  echo 0123456789abcdef >"$VIEW/.cudaenv-view"
  run cudaenv exec sh -c 'realpath "$(command -v ptxas)"; ptxas "a  b"'
  assert_equal "$output" "$VIEW/bin/ptxas"$'\nptxas a  b'
}

@test "where scripts cannot run, a view has only links" {
  unshare -rm true || skip "user namespaces are not allowed here"
  run unshare -rm sh -c 'mount -t tmpfs -o noexec none "$ROOT/views" && cudaenv exec ptxas runs'
  assert_equal "$output" 'ptxas runs'
}
