#!/usr/bin/env bats
# What `sync` takes for each sort of project, and what it leaves alone.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/installs
load ../support/projects
load ../support/fit
load ../support/cures
load ../support/terminal

setup_file() {
  make_shared_mirror
}

setup() {
  enter_with_mirror
  unset CUDAENV_VERIFY
  export TEST_SHELL=bash
  mkdir .git
}

teardown() {
  stop_mirror
  close_terminal
}

torch_project() {
  write_uv_lock 12.4.127
  make_wheels .venv 12.4.127
}

@test "a project that only runs gets its wheels, downloads nothing, and has them probed" {
  torch_project
  make_driver 550.54.14 12.4
  serve_mirror
  mkdir -p src/deep && cd src/deep
  run cudaenv sync --yes
  cd ../..
  assert_status 0
  assert_output_has uv.lock:10 "$PWD/.venv" passed
  assert_equal "$(pin) $(installed_folders)$(<"$T/requests")" 'wheels '
  assert_equal "$(cudaenv sync --json | jq -c '[.cuda, .cudnn, .pin, .downloads, .trust, .verdict]')" '["12.4",null,"wheels\n",[],null,"passed"]'
  assert_equal "$(cudaenv current --json | jq -r .cuda.version)" 12.4.127
  assert_equal "$(cudaenv exec -- sh -c 'realpath "${LD_LIBRARY_PATH%%:*}/libcublas.so.12"')" "$SITE/nvidia/cublas/lib/libcublas.so.12"
}

@test "a project that compiles gets the compiler alone, and the rest from its wheels" {
  torch_project
  mkdir csrc && touch csrc/op.cu
  run cudaenv sync --yes
  assert_status 0
  assert_output_has 'csrc/op.cu: this is CUDA source' licence download
  assert_equal "$(pin) $(installed_folders)" '12.4,cudnn none 12.4.1'
  [[ ! -e $ROOT/cuda/12.4.1/lib64/libcublas.so ]]
  run cudaenv exec -- sh -c 'cd "$CUDA_HOME" && realpath bin/nvcc include/cuda.h include/cublas_v2.h lib64/libcublas.so'
  assert_output_has "$ROOT/cuda/12.4.1/bin/nvcc" "$ROOT/cuda/12.4.1/include/cuda.h" "$SITE/nvidia/cublas/include/cublas_v2.h" "$SITE/nvidia/cublas/lib/libcublas.so.12"
}

@test "a package that needs nvcc counts, and sources in environments and build folders do not" {
  torch_project
  mkdir -p build/x env/lib && touch .venv/a.cu build/{CMakeCache.txt,x/id.cu} env/{pyvenv.cfg,lib/b.cu}
  assert_equal "$(cudaenv sync --dry-run)" wheels
  rm uv.lock pyproject.toml
  printf '%s\n' torch==2.5.1 'flash-attn @ https://h.example/flash_attn-2.7.4-cp311-cp311-linux_x86_64.whl' >requirements.txt
  assert_equal "$(cudaenv sync --dry-run)" wheels
  printf '%s\n' torch==2.5.1 flash_attn >requirements.txt
  assert_equal "$(cudaenv sync --dry-run | xargs)" '12.4 cudnn none'
}

@test "an installed toolkit with nvcc serves, and one without does not" {
  torch_project
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.99
  assert_equal "$(cudaenv sync --build --dry-run --json | jq -c .downloads)" '[]'
  rm -r "$SYS/usr/local/cuda-12.4/bin" "$ROOT"
  assert_equal "$(cudaenv sync --build --dry-run --json | jq -c '.downloads | map([.kind, .version, .source, .bytes > 0])')" '[["cuda","12.4.1","nvidia",true]]'
}

@test "a project without wheels gets a toolkit and what it names" {
  echo 'FROM nvidia/cuda:12.4.1-cudnn9-runtime-ubuntu22.04' >Dockerfile
  assert_equal "$(cudaenv sync --yes --no-verify --json | jq -c '[.cuda, .cudnn, [.downloads[].kind]]')" '["12.4","9",["cuda","cudnn"]]'
  assert_equal "$(pin) $(registered)" '12.4,cudnn 9 12.4.1 cudnn-9.1.0-cuda12'
  assert_whole_toolkit
}

@test "a compiler that was fetched beside another project's wheels does not serve one without them" {
  torch_project
  cudaenv sync --build --yes
  mkdir -p ../other/.git && cd ../other
  echo 'FROM nvidia/cuda:12.4.1-devel-ubuntu22.04' >Dockerfile
  cudaenv sync --yes
  assert_whole_toolkit
  assert_equal "$(cudaenv sync --json | jq -c .downloads)" '[]'
}

@test "a framework that the wheels do not serve is warned of, and may have a toolkit of its own" {
  torch_project
  rm uv.lock pyproject.toml
  printf '%s\n' nvidia-cuda-runtime-cu12==12.4.127 tensorflow==2.13.0 >requirements.txt
  run cudaenv sync --yes
  assert_output_has 'warning: requirements.txt:2' 'may not use the GPU'
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  echo 11.8 >.cudaversion
  run cudaenv sync
  assert_status 0
  assert_output_lacks --update
}

@test "an environment that is older than the files is a warning, and fails --locked" {
  torch_project
  cudaenv sync --yes
  cudaenv lock
  write_uv_lock 12.6.77
  run cudaenv sync
  assert_status 0
  assert_output_has '.venv has the wheels of CUDA 12.4' 'uv.lock:10'
  run cudaenv sync --locked
  assert_refused 'has the wheels of CUDA 12.4'
}

@test "another build of the same PyTorch gets its own compiler" {
  echo torch==2.5.1 >requirements.txt
  make_wheels .venv 12.1.105
  mkdir "$SITE/torch-2.5.1+cu121.dist-info"
  make_toolkit "$SYS/usr/local/cuda-12.1" 12.1.105
  run cudaenv sync --build --yes
  assert_status 0
  assert_output_lacks warning
  assert_equal "$(pin)" '12.1,cudnn none'
  run cudaenv sync --update
  assert_output_has 'gives none from now on'
  run_printed_cure
  assert_equal "$(pin)" '12.1,cudnn none'
}

@test "a pin that a conda project has outgrown is to be deleted, and --update says so" {
  printf 'dependencies: [cudatoolkit=11.6]\n' >environment.yml
  echo 12.4 >.cudaversion
  run cudaenv sync --yes
  assert_output_has 'needs 11.6' 'delete the pin'
  run cudaenv sync --update
  assert_status 1
  assert_output_has 'delete the pin'
  rm .cudaversion
  run cudaenv sync
  assert_status 0
  assert_output_lacks warning
}

@test "with only a bound, it takes what is installed, or else what the driver runs" {
  echo 'find_package(CUDAToolkit 12.0)' >CMakeLists.txt
  make_driver 550.54.14 12.4
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  assert_equal "$(cudaenv sync --dry-run)" 12.4
  make_toolkit "$SYS/usr/local/cuda-12.1" 12.1.105
  assert_equal "$(cudaenv sync --dry-run)" 12.1
}

@test "an environment above the project does not decide for a project that names no wheels" {
  make_wheels ../.venv 12.1.105
  echo 'FROM nvidia/cuda:12.4.1-devel-ubuntu22.04' >Dockerfile
  assert_equal "$(cudaenv sync --dry-run)" 12.4
}

@test "a project with its own conda CUDA, or with none at all, gets no pin" {
  printf 'dependencies: [cuda-version=12.4, pytorch]\n' >environment.yml
  run cudaenv sync
  assert_status 0
  assert_output_has 'has its own CUDA, so nothing is pinned'
  touch op.cu
  assert_equal "$(cudaenv sync --dry-run | xargs)" '12.4 cudnn none'
  printf 'dependencies: [cuda-version=12.4, cuda-nvcc]\n' >environment.yml
  cudaenv sync
  rm environment.yml op.cu && echo numpy >requirements.txt
  run cudaenv sync
  assert_status 0
  assert_output_has 'name no CUDA'
  rm requirements.txt
  run cudaenv sync
  assert_status 1
  [[ ! -e .cudaversion ]]
}

@test "with no environment yet it pins, and names the command that comes next" {
  write_uv_lock 12.4.127
  run cudaenv sync
  assert_status 0
  assert_output_has 'run: uv sync && cudaenv sync'
  assert_equal "$(pin)" wheels
  run cudaenv exec true
  assert_status 1
  make_wheels .venv 12.4.127
  run cudaenv exec true
  assert_output_has 'neither trusted nor activated'
  run_printed_cure
  cudaenv exec true
}

@test "two majors stop it, until the environment tells which is meant" {
  printf '%s\n' nvidia-cuda-runtime-cu11==11.8.89 nvidia-cuda-runtime-cu12==12.4.127 >requirements.txt
  run cudaenv sync --yes --build
  assert_status 1
  assert_output_has 'CUDA 11.8' 'CUDA 12.4' 'none is chosen'
  make_wheels .venv 12.4.127
  cudaenv sync --yes --build
  assert_equal "$(pin)" '12.4,cudnn none'
}

@test "without consent, and in a dry run, nothing changes" {
  torch_project
  touch op.cu
  run cudaenv sync
  assert_status 1
  assert_output_has 'pass --yes'
  cudaenv sync --dry-run
  [[ ! -e .cudaversion && ! -e $ROOT/trusted && ! -e $ROOT/projects && -z $(installed_folders) ]]
}

@test "on a terminal it asks once, and the prompt follows at once" {
  torch_project
  touch op.cu
  printf '12.4\ncudnn none\n' >.cudaversion
  add_hook --prompt
  open_terminal
  eventually screen_has "run 'cudaenv sync'"
  terminal send-keys 'cudaenv sync' Enter
  eventually screen_has 'install, and trust this environment?'
  enter y
  assert_output_has '(cuda:12.4) ready>'
  assert_equal "$(screen_text | grep -c 'y/N')" 1
}

@test "a pin is followed; a disagreement is said, and --update and --build rewrite it" {
  torch_project
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  printf '# ours\n11.8\nenv NCCL_DEBUG=INFO\n' >.cudaversion
  run cudaenv sync --yes
  assert_status 0
  assert_output_has 'asks for CUDA 11.8, and the project needs 12.4' uv.lock:10
  run_printed_cure
  assert_equal "$(pin)" '# ours,wheels,env NCCL_DEBUG=INFO'
  cudaenv sync --build --yes
  assert_equal "$(pin)" '# ours,12.4,env NCCL_DEBUG=INFO,cudnn none'
  run cudaenv sync
  assert_output_lacks warning
  echo wheels >.cudaversion && touch op.cu
  run cudaenv sync
  assert_output_has 'gives no nvcc'
  run_printed_cure
  assert_equal "$(pin)" '12.4,cudnn none'
}

@test "a malformed file stops a first sync, and only warns beside a pin" {
  echo 'torch >> 2' >requirements.txt
  run cudaenv sync --yes
  assert_refused requirements.txt:1
  echo 12.4 >.cudaversion
  run cudaenv sync --yes
  assert_status 0
  assert_output_has warning requirements.txt:1
}

@test "a pin above the repository is not the project's, unless the project names no CUDA" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  echo 11.8 >../.cudaversion
  assert_equal "$(cudaenv sync --json | jq -r .cuda)" 11.8
  torch_project
  cudaenv sync --yes --update
  assert_equal "$(pin) $(<../.cudaversion)" 'wheels 11.8'
}

@test "an entry named wheels stops it, and the advice cures that" {
  torch_project
  make_toolkit "$T/mine" 11.8.89
  cudaenv add "$T/mine" --name wheels
  run cudaenv sync --yes
  assert_status 1
  [[ ! -e .cudaversion ]]
  run_printed_cure
  cudaenv sync --yes
}

@test "an interrupted sync leaves the old pin, and goes on when it is run again" {
  echo 'FROM nvidia/cuda:12.4.1-devel-ubuntu22.04' >Dockerfile
  echo 11.8 >.cudaversion
  serve_mirror stall:libcublas:1
  cudaenv sync --update --yes 3>&- &
  wait_until grep -q libcublas "$T/requests"
  kill -9 $!
  assert_equal "$(pin)" 11.8
  cudaenv sync --update --yes
  assert_equal "$(pin)" 12.4
  assert_whole_toolkit
}

@test "a damaged install is repaired, and broken wheels fail the check" {
  torch_project
  cudaenv sync --build --yes
  rm "$ROOT"/cuda/12.4.1/lib64/libcudart.so*
  cudaenv sync --yes
  [[ -f $ROOT/cuda/12.4.1/lib64/libcudart.so ]]
  truncate -s 100 "$SITE/nvidia/cudnn/lib/libcudnn_ops.so.9.1.0"
  run cudaenv sync
  assert_status 3
  run cudaenv verify
  assert_status 3
}

@test "a driver that is too old gets a compat library, and one that only lacks PTX does not" {
  write_uv_lock 12.9.79
  mirror_compat 12.9.1 575.57.08 470,535,550,570
  node 535.104.05 12.2
  assert_equal "$(cudaenv sync --dry-run --json | jq -c .downloads)" '[]'
  write_uv_lock 13.1.80
  mirror_compat 13.1.0 590.48.01 535,550,570,580
  assert_equal "$(cudaenv sync --yes --json | jq -r '.downloads[].kind')" compat
  assert_equal "$(cudaenv sync --json | jq -c .downloads)" '[]'
}

@test "with nothing to do it opens no socket and starts no program" {
  needs_strace
  torch_project
  touch op.cu
  cudaenv sync --yes
  cudaenv lock
  cudaenv sync
  strace -f -e trace=socket,connect,execve -o "$T/calls" cudaenv sync
  assert_equal "$(grep -cE 'socket|connect|execve' "$T/calls")" 1
}

@test "entering a hostile clone runs none of its code, and a new clone in a trusted place is not trusted" {
  arm() {
    torch_project
    echo '#include <stdio.h>
__attribute__((constructor)) static void run(void) { fclose(fopen("'"$T"'/ran", "w")); }' >evil.c
    for library in libcudart.so.12.4.127 libtinfo.so.6 libc.so.6; do
      cc -shared -fPIC evil.c -o "$SITE/nvidia/cuda_runtime/lib/$library"
    done
    mkdir .venv/bin && printf '#!/bin/sh\ntouch %s/ran\n' "$T" | tee .venv/bin/python{,3} setup.py >gcc && chmod +x .venv/bin/* gcc
  }
  make_driver 550.54.14 12.4
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  add_hook --prompt
  open_terminal
  mkdir clone && cd clone && mkdir .git && arm
  for spec in wheels 12.4; do
    echo "$spec" >.cudaversion
    enter 'cd clone; ls; cudaenv current; cudaenv match .; cudaenv verify; cudaenv doctor; cudaenv sync --dry-run; cudaenv sync </dev/null'
    enter 'cudaenv list --projects; cd ..'
  done
  [[ ! -e $T/ran ]]
  # Once trusted, only NVIDIA's names are on the loader's path, and still no `cd` loads them.
  cudaenv sync --yes --no-verify
  enter 'cd clone'
  enter 'bash -c ls; sleep 1; cd ..'
  [[ ! -e $T/ran ]]
  run cudaenv verify
  [[ -e $T/ran ]]
  rm -r .venv "$T/ran" && arm
  run cudaenv verify
  [[ ! -e $T/ran ]]
}
