#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # start-up lines are quoted text, and each test has its own environment
# doctor on variables, start-up files, the loader cache, builds, running processes, and its own command line.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  L=$SYS/usr/local
}

# make_process PID MAPPED...: with the variables that stdin lists.
make_process() {
  local file
  mkdir -p "$SYS/proc/$1"
  tr '\n' '\0' >"$SYS/proc/$1/environ"
  printf 'server\0--port\0' >"$SYS/proc/$1/cmdline"
  for file in "${@:2}"; do
    echo "7f0000000000-7f0000001000 r-xp 00000000 08:01 1234       $file"
  done >"$SYS/proc/$1/maps"
}

@test "the distribution's nvcc 11.5 wins over 12.4" {
  make_toolkit "$L/cuda" 12.4.127
  fake_nvcc "$SYS/usr/bin" 11.5.119
  export PATH=$SYS/usr/bin:$PATH
  examine
  finds toolkits-disagree warning "the first nvcc on PATH is CUDA 11.5" "cudaenv use 12.4"
  fix_cures
}

@test "CUDA_HOME, CUDACXX and ptxas must agree with nvcc" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  full_toolkit "$L/cuda-11.8" 11.8.89
  on_path "$L/cuda-12.4"
  CUDA_HOME=$L/cuda-12.4 CUDACXX=$L/cuda-12.4/bin/nvcc examine
  is_healthy
  CUDA_HOME=$L/cuda-11.8 examine
  finds toolkits-disagree warning "CUDA_HOME is 11.8"
  CUDACXX=$L/cuda-11.8/bin/nvcc examine
  finds toolkits-disagree warning "CUDACXX is 11.8"
  mkdir bin && cp "$L/cuda-11.8/bin/ptxas" bin
  PATH=$PWD/bin:$PATH examine
  finds toolkits-disagree warning "the first ptxas on PATH is CUDA 11.8"
}

@test "nvcc 12.2 with a PyTorch built on 11.7 matters only for extensions" {
  full_toolkit "$L/cuda" 12.2.140
  on_path "$L/cuda"
  make_venv
  make_torch 2.0.1 11.7
  examine
  finds framework-toolkit-differs warning "only for building extensions" "cudaenv use 11.7"
  assert_status 0
  full_toolkit "$L/cuda-11.7" 11.7.99
  examine
  finds framework-toolkit-differs warning
  fix_cures
}

@test "conda's nvcc has no cusolverDn.h, and a runtime alone can run but not build" {
  full_toolkit "$T/conda" 12.4.127
  mkdir "$T/conda/conda-meta" && touch "$T/conda/conda-meta/cuda-version-12.4-h0_3.json"
  rm "$T/conda/include/cusolverDn.h"
  PATH=$T/conda/bin:$PATH examine
  finds toolkit-partial warning "can run, cannot build" cusolverDn.h
  fake_runtime "$L/cuda/lib64" 12.4.127
  CUDA_HOME=$L/cuda examine
  finds toolkit-partial warning "can run, cannot build" "lacks nvcc, headers"
}

@test "an old ptxas precedes JAX's own" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_cudnn "$L/cuda-12.4" 9.1.0 12.4
  make_toolkit "$L/cuda-11.2" 11.2.152
  cp "$L"/cuda-11.2/bin/{nvcc,ptxas}
  make_venv
  package jaxlib-0.4.35
  package jax_cuda12_plugin-0.4.35
  package nvidia_cuda_nvcc_cu12-12.6.85
  install -D "$L/cuda-12.4/bin/ptxas" "$SITE/nvidia/cuda_nvcc/bin/ptxas"
  PATH=$L/cuda-11.2/bin:$PATH examine
  finds xla-ptxas-old warning "ptxas of CUDA 12.6, and finds that of 11.2" "export PATH=$SITE/nvidia/cuda_nvcc/bin"
}

@test "XLA finds no nvvm/libdevice" {
  full_toolkit "$T/cuda" 11.8.89
  make_cudnn "$T/cuda" 8.6.0 11.8
  cudaenv add "$T/cuda"
  on_path "$T/cuda"
  make_venv
  make_tensorflow 2.13.1
  examine
  finds xla-libdevice-missing warning "it is not in $L/cuda"
  fix_cures
}

@test "a CMake cache names the previous toolkit" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_toolkit "$L/cuda-11.8" 11.8.89
  on_path "$L/cuda-12.4"
  mkdir -p build/CMakeFiles
  echo "CMAKE_CUDA_COMPILER:FILEPATH=$L/cuda-11.8/bin/nvcc" >build/CMakeCache.txt
  examine
  finds cmake-cache-stale warning "builds with CUDA 11.8, and not 12.4"
  fix_cures
}

@test "a list in CUDA_HOME is traced to its start-up line" {
  full_toolkit "$L/cuda" 12.4.127
  printf '# CUDA_HOME=x\nexport CUDA_HOME=$CUDA_HOME:%s\n' "$L/cuda" >~/.bashrc
  export CUDA_HOME=:$L/cuda
  examine
  finds variable-malformed error "CUDA_HOME holds a list" "$HOME/.bashrc:2: export CUDA_HOME="
  fix_cures
}

@test "empty entries, stray spaces, a literal dollar and missing folders" {
  full_toolkit "$L/cuda" 12.4.127
  echo "export LD_LIBRARY_PATH=$L/cuda/lib64:\$LD_LIBRARY_PATH" >~/.profile
  LD_LIBRARY_PATH=$L/cuda/lib64: examine
  finds variable-empty-entry warning .profile:1
  fix_cures
  LD_LIBRARY_PATH=" $L/cuda/lib64" examine
  finds variable-malformed warning "a stray space"
  fix_cures
  LD_LIBRARY_PATH=$L/cuda/lib64:'$LD_LIBRARY_PATH' examine
  finds variable-malformed warning "a '\$' that was never expanded"
  fix_cures
  PATH=$L/cuda-9.0/bin:$PATH examine
  finds folder-missing warning cuda-9.0/bin
  fix_cures
  CUDA_PATH=$L/cuda-9.0 examine
  finds folder-missing error "CUDA_PATH names"
  fix_cures
  CUDA_HOME=$L/cuda/bin examine
  finds variable-malformed warning "not its root"
  LD_LIBRARY_PATH=$L/cuda/lib64:'$ORIGIN/lib':/usr/local/nvidia/lib PATH=$PATH:/opt/gone/bin examine
  is_healthy
}

@test "a hosted notebook: echo expanded too early and lost lib64, and TensorFlow 2.4 finds CUDA 10.0" {
  make_driver 450.119.03 11.0 gpu=T4,7.5
  full_toolkit "$L/cuda-10.0" 10.0.130
  ln -s cuda-10.0 "$L/cuda"
  for folder in lib64 extras/CUPTI/lib64; do
    echo "export LD_LIBRARY_PATH=$L/cuda/$folder:${LD_LIBRARY_PATH-}" >>~/.bashrc
  done
  # shellcheck source=/dev/null
  source ~/.bashrc
  examine
  finds startup-overwrites warning "loses $L/cuda/lib64" ".bashrc:1" "lost at $HOME/.bashrc:2"
  eval "$FIX"
  # shellcheck source=/dev/null
  source ~/.bashrc
  examine
  finds variable-empty-entry warning
  fix_cures
  make_venv
  make_tensorflow 2.4.0
  TF_CPP_MIN_LOG_LEVEL=2 examine
  finds library-missing error libcudart.so.11.0 libcudnn.so.8 "fix: cudaenv install 11.0 --cudnn 8.0 && cudaenv use 11.0 --cudnn 8.0"
  finds load-failures-hidden note
  export TF_CPP_MIN_LOG_LEVEL=2
  eval "$FIX"
  examine
  lacks load-failures-hidden
}

@test "a toolkit that the loader does not search is a note, unless someone meant it to" {
  full_toolkit "$L/cuda" 11.8.89
  examine
  finds toolkit-unreachable note
  LD_LIBRARY_PATH=$L/cuda/extras/CUPTI/lib64 examine
  finds toolkit-unreachable warning
  fix_cures
  lacks toolkit-unreachable
}

@test "sudo never got the variables" {
  full_toolkit "$L/cuda" 11.8.89
  mkdir -p "$SYS/home/ada"
  echo "export LD_LIBRARY_PATH=$L/cuda/lib64" >"$SYS/home/ada/.bashrc"
  SUDO_USER=ada examine
  finds variable-lost warning ada/.bashrc:1
  export SUDO_USER=ada
  fix_cures
}

@test "a real running process never got the variables" {
  full_toolkit "$L/cuda" 11.8.89
  env -i /bin/sleep 30 3>&- &
  local pid=$!
  until [[ $(readlink /proc/$pid/exe) == */sleep ]]; do :; done
  mkdir "$SYS/proc" && ln -s /proc/$pid "$SYS/proc"
  examine --pid $pid
  is_healthy
  on_path "$L/cuda"
  examine --pid $pid
  kill $pid
  finds variable-lost warning "its LD_LIBRARY_PATH lacks $L/cuda/lib64" "kill $pid && cudaenv exec -- /bin/sleep 30"
}

@test "a process is judged by what it has mapped" {
  make_cudnn "$T/a" 8.9.7 12.4
  make_cudnn "$T/b" 8.1.0 11.2
  make_process 77 "$T"/a/lib64/libcudnn.so.8.9.7 "$T"/{b/lib64/libcudnn_ops_infer.so.8.1.0,a/lib64/libcudnn_ops_infer.so.8.9.7} \
    "/usr/lib/libcuda.so.535.104.05 (deleted)" <<<"CUDA_HOME=:/nowhere"
  examine --pid 77
  finds cudnn-mixed error "is mapped in the process"
  finds process-two-copies warning libcudnn_ops_infer.so.8
  finds process-stale warning libcuda.so.535.104.05
  finds variable-malformed error CUDA_HOME
}

@test "8.0, 9.0 and 9.1 are all in the loader cache, each with its own cuDNN" {
  for pair in 8.0.61/6.0.21 9.0.176/7.0.5 9.1.85/7.1.3; do
    build=${pair%/*}
    full_toolkit "$L/cuda-${build%.*}" "$build"
    make_cudnn "$L/cuda-${build%.*}" "${pair#*/}" "${build%.*}"
  done
  cache_folders "$L"/cuda-{9.1,9.0,8.0}/lib64
  program app "$L"/cuda-9.0/lib64/lib{cudart,cudnn}.so
  examine
  finds cache-duplicate warning "$L/cuda-9.1/lib64/libcudnn.so.7 wins over $L/cuda-9.0/lib64/libcudnn.so.7"
  (fix_cures)
  examine ./app
  finds cudnn-for-other-cuda error "cuDNN 7.1.3 is built for CUDA 9.1, but is loaded with CUDA 9.0" "cudaenv use 9.0 --cudnn 7.0"
  fix_cures ./app
  examine
  is_healthy
}

@test "the loader cache, ld.so.conf and the disk must agree" {
  full_toolkit "$L/cuda" 12.4.127
  cache_folders "$L/cuda/lib64"
  examine
  is_healthy
  fake_versioned "$L/cuda/lib64" libnvrtc.so.12 12.4.127
  examine
  finds cache-stale warning "it lacks $L/cuda/lib64/libnvrtc.so.12" "sudo ldconfig"
  with_sudo_and_ldconfig
  fix_cures
  : >"$SYS/etc/ld.so.conf.d/cuda.conf"
  rm "$L"/cuda/lib64/libcufft*
  examine
  finds cache-stale warning "libcufft.so.11, which is gone"
  finds cache-unlisted warning "until ldconfig next runs"
  fix_cures
  ldconfig
  examine
  is_healthy
  lacks toolkit-unreachable
}

@test "a pin that is unmet, or that this shell does not follow" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  echo 11.8 >.cudaversion
  examine
  finds selection-unmet error "cudaenv install 11.8"
  echo 12.4 >.cudaversion
  examine
  finds selection-inactive warning
  eval "$FIX"
  examine
  is_healthy
}

@test "a Python script stands for its interpreter, and Python on PATH for an environment" {
  make_venv
  make_torch 2.5.1 12.4
  printf '#!%s/bin/python\n' "$VIRTUAL_ENV" >train
  unset VIRTUAL_ENV
  run cudaenv doctor ./train
  assert_output_has "PyTorch 2.5.1, built for CUDA 12.4"
  PATH=$T/venv/bin:$PATH run cudaenv doctor
  assert_output_has "PyTorch 2.5.1"
}

@test "errors come first, and foreign text cannot steer the terminal" {
  export LD_LIBRARY_PATH=$'/gone/\e[2J' CUDA_HOME=/gone
  run cudaenv doctor
  assert_status 3
  assert_output_lacks $'\e'
  assert_equal "$(grep -oE '^(error|warning|note)' <<<"$output" | xargs)" "error warning note"
  assert_output_has "1 error, 1 warning."
}

@test "what cannot be judged is refused" {
  echo text >notes
  for case in "./absent/1/cannot find" "./notes/1/neither an ELF file" "--pid 4/1/no process 4" "--pid x/2/not a process number" \
    "--python ./absent/1/cannot find" "./notes --pid 4/2/--pid"; do
    read -ra words <<<"${case%/*/*}"
    run cudaenv doctor "${words[@]}"
    assert_output_has "${case##*/}"
    case=${case%/*}
    assert_status "${case##*/}"
  done
}

@test "the manual lists every finding's id, and no other" {
  in_code=$(grep -ohE '"[a-z]+(-[a-z]+)+"' "$REPO/src/diagnosis/cause.cpp" | tr -d '"' | sort -u)
  in_manual=$(sed -nE 's/^\| `([a-z]+(-[a-z]+)+)` \|.*/\1/p' "$REPO/docs/findings.md" | sort -u)
  assert_equal "$in_manual" "$in_code"
  for id in $in_code; do
    grep -rqw -e "$id" -e "Cause::${id//-/_}" "$REPO"/tests/{shell,unit} || fail "no test finds $id"
  done
}
