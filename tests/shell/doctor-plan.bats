#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # start-up lines are quoted text, and each test has its own environment
# The fixes of one report are one plan: they agree, they change something, and they end in two rounds.

load ../support/sandbox
load ../support/fakes
load ../support/mirror
load ../support/doctor

setup() {
  enter_sandbox
  L=$SYS/usr/local
}

# CUDA 12.4.1 with every library.
mirror_whole_toolkit() {
  local name library
  mirror_toolkit 12.4.1 12.4.127
  for name in libcufft libcurand libcusolver libcusparse cuda_nvrtc; do
    library=${name#lib}
    fake_versioned "$T/$name/lib" "$(soname_of 12.4 "${library#cuda_}")" "$(soname_of 12.4 "${library#cuda_}" | cut -d . -f 3).4.127"
    mirror_add cuda 12.4.1 $name 12.4.127 "$T/$name"
  done
}

# Prints the toolkits that the fixes of the last report select.
advised() {
  jq -r '.findings[] | select(.severity != "note") | .fix' <<<"$REPORT" | grep -oE 'cudaenv use [0-9.]+' | sort -u | xargs
}

# follow HOW ARGUMENT...: at most two rounds of the "plan", or of each finding's fix "forwards" or "backwards".
follow() {
  local -A filters=([plan]='.plan[]' [forwards]='.findings[] | select(.severity != "note") | .fix')
  filters[backwards]="[${filters[forwards]}] | reverse[]"
  local round commands earlier=
  for round in 1 2; do
    examine "${@:2}"
    commands=$(jq -r "${filters[$1]}" <<<"$REPORT")
    [[ $commands ]] || return 0
    echo "round $round: $commands"
    [[ $commands != "$earlier" ]] || fail "the plan changed nothing" || return
    earlier=$commands
    paste_commands "$commands"
  done
  examine "${@:2}"
  is_healthy
}

# Each breaks the scene of the seeded test, in which ./app needs CUDA 11 and its cuDNN.
FAULTS=(
  'export LD_LIBRARY_PATH=$L/cuda-12.4/lib64'
  'export LD_LIBRARY_PATH=$T/stubs:$LD_LIBRARY_PATH'
  'export LD_LIBRARY_PATH=$T/old-driver:$LD_LIBRARY_PATH'
  'export LD_LIBRARY_PATH=$T/other-cudnn/lib64:$LD_LIBRARY_PATH'
  'export LD_LIBRARY_PATH=$T/half-cudnn:$LD_LIBRARY_PATH'
  'export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:'
  'export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$L/cuda-9.0/lib64'
  'export LD_LIBRARY_PATH=" $LD_LIBRARY_PATH"'
  'export PATH=$L/cuda-13.0/bin:$PATH'
  'export PATH=$L/cuda-9.0/bin:$PATH'
  'export CUDA_HOME=:$L/cuda-11.8'
  'export CUDA_HOME=$L/cuda-13.0'
  'export CUDA_VISIBLE_DEVICES='
  'mkdir empty && : >empty/libcublas.so.11 && export LD_LIBRARY_PATH=$PWD/empty:$LD_LIBRARY_PATH'
  'mkdir fake && ln -s "$L/cuda-12.4/lib64/libcudart.so.12" fake/libcudart.so.11.0 && export LD_LIBRARY_PATH=$PWD/fake:$LD_LIBRARY_PATH'
  'mkdir -p build/CMakeFiles && echo "CMAKE_CUDA_COMPILER:FILEPATH=$L/cuda-12.4/bin/nvcc" >build/CMakeCache.txt'
  'echo 12.4 >.cudaversion'
  'echo 11.8 >.cudaversion'
)

@test "seeded mixtures of two or three faults end well, by the plan or by the fixes in any order" {
  make_driver 550.54.14 12.4 "gpu=NVIDIA GeForce RTX 4090,8.9"
  for build in 11.8.89 12.4.127 13.0.96; do
    full_toolkit "$L/cuda-${build%.*}" $build
  done
  make_cudnn "$L/cuda-11.8" 8.9.7 11.8
  make_cudnn "$T/other-cudnn" 8.9.2 12.4
  cudaenv add "$T/other-cudnn"
  fake_versioned "$T/half-cudnn" libcudnn_ops_infer.so.8 8.1.0
  fake_versioned "$T/old-driver" libcuda.so.1 470.82.01
  library "$T/stubs/libcuda.so.1" 'int cuInit(unsigned flags) { return 34; }'
  build_c "$T/app" 'int main() { return 0; }' "$L"/cuda-11.8/lib64/lib{cudart,cublas,cudnn}.so
  on_path "$L/cuda-11.8"
  examine "$T/app"
  is_healthy

  local seed ways=(plan forwards backwards)
  for ((seed = 1; seed <= ${CUDAENV_TEST_MIXTURES:-18}; seed++)); do
    (
      mkdir "$T/$seed" && cd "$T/$seed"
      RANDOM=$seed
      first=$RANDOM stride=$((RANDOM % 8 + 1)) count=$((RANDOM % 2 + 2))
      for ((i = 0; i < count; i++)); do
        fault=${FAULTS[(first + i * stride) % ${#FAULTS[@]}]}
        echo "seed $seed: $fault"
        eval "$fault"
      done
      if ((seed % 2)); then
        follow "${ways[seed % 3]}" "$T/app"
        "$T/app" # the real loader agrees
      else
        follow "${ways[seed % 3]}"
      fi
    ) >"$T/log" 2>&1 &
    wait $! || fail "$(<"$T/log")"
  done
}

@test "with the distribution's nvcc 11.5 before 12.6, all advice is for 12.6" {
  make_driver 560.35.03 12.6 "gpu=NVIDIA GeForce RTX 4090,8.9"
  full_toolkit "$L/cuda-12.6" 12.6.85
  ln -s cuda-12.6 "$L/cuda"
  full_toolkit "$T/debian" 11.5.119
  mkdir "$SYS/usr/bin" && ln -s "$T/debian/bin/nvcc" "$SYS/usr/bin"
  export PATH=$SYS/usr/bin:$PATH
  with_gcc 12
  examine
  finds compiler-too-new error
  assert_equal "$(advised)" "cudaenv use 12.6"
  follow plan
}

@test "a toolkit that suits the GPU and the program is chosen over each one's favourite" {
  make_driver 550.54.14 12.4 "gpu=NVIDIA GeForce RTX 4090,8.9"
  full_toolkit "$L/cuda-11.3" 11.3.109
  full_toolkit "$L/cuda-11.8" 11.8.89
  full_toolkit "$L/cuda-12.4" 12.4.127
  on_path "$L/cuda-11.3"
  make_venv
  package onnxruntime_gpu-1.16.3
  library "$SITE/onnxruntime/capi/libonnxruntime_providers_cuda.so" '' "$L/cuda-11.3/lib64/libcublasLt.so"
  examine
  finds gpu-too-new warning "fix: cudaenv use 11.8"
  follow plan
}

@test "the ptxas that JAX needs first on PATH is no disagreement of toolkits" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_cudnn "$L/cuda-12.4" 9.1.0 12.4
  on_path "$L/cuda-12.4"
  make_venv
  package jaxlib-0.4.35
  package jax_cuda12_plugin-0.4.35
  package nvidia_cuda_nvcc_cu12-12.6.85
  fake_nvcc "$SITE/nvidia/cuda_nvcc/bin" 12.6.85
  mv "$SITE"/nvidia/cuda_nvcc/bin/{nvcc,ptxas}
  install -D /dev/null "$SITE/nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc"
  examine
  finds xla-ptxas-old warning
  follow plan
}

@test "two frameworks for two CUDAs do not take turns" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_cudnn "$L/cuda-11.8" 8.6.0 11.8
  make_venv
  make_tensorflow 2.13.1
  package onnxruntime_gpu-1.19.2
  library "$SITE/onnxruntime/capi/libonnxruntime_providers_cuda.so" '' "$L/cuda-12.4/lib64/libcublasLt.so"
  examine
  assert_equal "$(advised)" "cudaenv use 11.8"
  paste_commands "$(jq -r '.plan[]' <<<"$REPORT")"
  examine
  finds library-unreachable error "ONNX Runtime" "needs CUDA 12.4" "a pin of its own"
  assert_equal "$(advised)" ""
}

@test "a toolkit that is selected already is switched to again, and keeps the pin's components" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  program app "$L/cuda-11.8/lib64/libcublas.so"
  echo 11.8 >.cudaversion
  eval "$(cudaenv env)"
  unset LD_LIBRARY_PATH
  examine ./app
  finds library-unreachable error 'fix: eval "$(cudaenv env)"'
  eval "$FIX"
  ./app || [[ -e $T/ran ]]
}

@test "beside a .venv that is not activated, and under 'libs off', the fix asks for the toolkit's libraries" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  build_c app 'int main() { return 0; }' "$L/cuda-12.4/lib64/libcufft.so"
  (
    echo $'12.4\nlibs off' >.cudaversion
    examine ./app
    finds library-unreachable error "fix: cudaenv use 12.4 --libs toolkit"
    fix_cures ./app
    rm .cudaversion
  )
  make_venv
  make_torch 2.5.1 12.4
  mv "$VIRTUAL_ENV" .venv && unset VIRTUAL_ENV
  examine ./app
  finds library-unreachable error "fix: cudaenv use 12.4 --libs toolkit"
  fix_cures ./app
  ./app
}

@test "a toolkit with no download is not advised as an install" {
  program app "$(needing libcudart.so.6.5)"
  examine ./app
  finds library-missing error "needs CUDA 6.5" runfile
  assert_output_lacks "cudaenv install 6.5"
}

@test "a missing toolkit and cuDNN are installed and selected" {
  mirror_toolkit 12.4.1 12.4.127
  mirror_cudnn 9.1.0 12.4
  make_driver 550.54.14 12.4
  build_c app 'int main() { return 0; }' "$(needing libcublas.so.12)" "$(needing libcudnn.so.9)"
  examine ./app
  finds library-missing error "fix: cudaenv install 12.4 --cudnn 9 && cudaenv use 12.4 --cudnn 9"
  fix_cures ./app
  ./app
}

@test "a partial toolkit is made whole, though it counts as installed" {
  mirror_toolkit 12.4.1 12.4.127
  fake_runtime "$L/cuda/lib64" 12.4.127
  export CUDA_HOME=$L/cuda
  examine
  finds toolkit-partial warning "lacks nvcc, headers"
  paste_commands "$FIX"
  examine
  assert_output_lacks "lacks nvcc"
  nvcc --version
}

@test "a hole in a selection that another toolkit fills is closed" {
  mirror_whole_toolkit
  make_toolkit "$L/cuda-12.4" 12.4.127
  make_toolkit "$L/cuda-12.1" 12.1.105
  add_library "$L/cuda-12.1" 12.1.105 cublas
  cache_folders "$L/cuda-12.1/lib64"
  eval "$(cudaenv env 12.4)"
  examine
  finds library-from-other-toolkit warning "CUDA 12.4 has none"
  paste_commands "$FIX"
  examine
  lacks library-from-other-toolkit
}

@test "a zeroed library of a toolkit or a cuDNN is one finding, whose fix brings a whole one" {
  local origin library file size
  mirror_whole_toolkit
  mirror_cudnn 9.1.0 12.4
  for origin in adopted installed; do
    for library in cublas cudart cudnn; do
      (
        rm -rf "$ROOT" "${L:?}"/*
        if [[ $origin == adopted ]]; then
          full_toolkit "$L/cuda-12.4" 12.4.127 && add_library "$L/cuda-12.4" 12.4.127 nvrtc
          make_cudnn "$L/cuda-12.4" 9.1.0 12.4 && cudaenv scan
        else
          cudaenv install 12.4 --cudnn 9.1 --yes
        fi
        eval "$(cudaenv env 12.4)"
        build_c app 'int main() { return 0; }' "$CUDA_HOME/lib64/lib$library.so"
        file=$(realpath "$CUDA_HOME/lib64/lib$library.so") && size=$(stat -c %s "$file")
        truncate -s $((size / 4)) "$file" && truncate -s "$size" "$file"
        examine ./app
        finds library-damaged error "$file"
        assert_equal "$(jq '[.findings[] | select(.severity != "note")] | length' <<<"$REPORT")" 1
        fix_cures ./app
        ./app
      )
    done
  done
}

@test "a toolkit that does not suit the driver or the GPU is replaced by one that does" {
  for build in 11.3.109 12.4.127 12.9.79 13.0.96; do
    full_toolkit "$L/cuda-${build%.*}" $build
  done
  for case in "driver-no-jit warning 12.9 550.54.14 12.4 8.9" "gpu-too-new warning 11.3 550.54.14 12.4 8.9" \
    "gpu-too-old error 13.0 580.95.05 13.0 7.0" "driver-too-old error 13.0 550.54.14 12.4 8.9"; do
    (
      read -r id severity cuda driver ceiling capability <<<"$case"
      make_driver "$driver" "$ceiling" "gpu=NVIDIA GeForce,$capability"
      on_path "$L/cuda-$cuda"
      examine
      finds "$id" "$severity"
      fix_cures
    )
  done
}

@test "a process that is stale, or has two copies, or lacks the variables, is started again" {
  full_toolkit "$L/cuda" 12.4.127
  build_c server 'int main(int n, char **a) { if (getenv("OTHER")) dlopen((char *)getenv("OTHER"), 1); creat("up", 0600); pause(); }' \
    -include stdlib.h "$L/cuda/lib64/libcublas.so" "-Wl,-rpath,$L/cuda/lib64" -ldl
  fake_library "$T/second/libcublas.so.12" libcublas.so.12
  mkdir "$SYS/proc"
  started() {
    until [[ -e up ]]; do sleep 0.02; done
    rm up
    pid=$(pgrep -f "^$PWD/server")
    ln -s "/proc/$pid" "$SYS/proc"
  }
  env -i "OTHER=$T/second/libcublas.so.12" "$PWD/server" 3>&- &
  started
  rm "$L/cuda/lib64/libcublas.so.12."* && fake_versioned "$L/cuda/lib64" libcublas.so.12 12.4.5
  on_path "$L/cuda"
  examine --pid "$pid"
  finds process-stale warning
  eval "$FIX" 3>&- &
  wait %1 || true
  started
  examine --pid "$pid"
  kill "$pid"
  is_healthy
}

@test "several fixes are followed by their order, with each step once" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  program app "$L/cuda-12.4/lib64/libcufft.so"
  export LD_LIBRARY_PATH=/gone: CUDA_HOME=/gone
  run cudaenv doctor ./app
  assert_output_has $'All fixes, in order:\n  unset CUDA_HOME\n  unset LD_LIBRARY_PATH\n  cudaenv use 12.4\n'
}

@test "fish, tcsh and zsh get fixes that they can run" {
  local odd="$T/it's \$odd!" shell
  full_toolkit "$L/cuda-12.4" 12.4.127
  fake_library "$odd/libnppc.so.12" libnppc.so.12
  library "$odd/libmiddle.so" '' "$odd/libnppc.so.12"
  build_c app 'int main() { return 0; }' "$odd/libmiddle.so" "$L/cuda-12.4/lib64/libcufft.so" "-Wl,--enable-new-dtags,-rpath,${odd//\$/}"
  mv "$odd" "${odd//\$/}"
  echo 12.4 >.cudaversion
  export CUDA_HOME=/gone LD_LIBRARY_PATH="$odd:$T/tmp"
  for shell in fish tcsh zsh; do
    cat >script <<END
cudaenv doctor ./app | sed -n '/^All fixes/,/^\$/s/^  //p' >fixes
source fixes
cudaenv doctor ./app | sed -n 's/^  fix: //p' >fixes
source fixes
cudaenv doctor ./app && ./app
END
    "$shell" script || fail "$shell: $(<fixes)"
  done
}

@test "a newer driver keeps the open kernel module" {
  make_driver 570.86.10 12.8 "gpu=NVIDIA GeForce RTX 5090,12.0"
  echo "NVRM version: NVIDIA UNIX Open Kernel Module for $HOSTTYPE  570.86.10" >"$SYS/proc/driver/nvidia/version"
  full_toolkit "$L/cuda-13.0" 13.0.96
  program app "$L/cuda-13.0/lib64/libcudart.so" "-Wl,-rpath,$L/cuda-13.0/lib64"
  examine ./app
  finds driver-too-old error "fix: sudo apt install nvidia-driver-580-open && sudo reboot"
  sudo() { [[ $1 == reboot ]] || make_driver "${3//[!0-9]/}.95.05" 13.0 "gpu=NVIDIA GeForce RTX 5090,12.0"; }
  fix_cures ./app
}

@test "a framework that is replaced for the GPU gets no compat library for its old CUDA" {
  make_driver 535.104.05 12.2 "gpu=Tesla V100,7.0"
  make_venv
  make_torch 2.11.0 13.0 'sm_75 sm_80 sm_90'
  examine
  finds driver-too-old error cu126
  assert_equal "$(jq '.plan | length' <<<"$REPORT")" 1
}
