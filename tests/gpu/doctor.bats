#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# doctor and match on a healthy GPU machine with PyTorch, and then with real faults.

load ../support/sandbox
load ../support/real
load ../support/gpu

setup() {
  enter_gpu_sandbox
  need_wheels
  export PATH=${PYTHON%/*}:$SYSTEM_CUDA/bin:$PATH CUDA_HOME=$SYSTEM_CUDA
}

# has_error ID TEXT...: doctor names that fault, and its fix cures the machine.
has_error() {
  run cudaenv doctor
  assert_status 3 && assert_output_has "[$1]" "${@:2}" || return
  eval "$(cudaenv doctor --json | answer "next(f['fix'] for f in it['findings'] if f['id'] == '$1')")"
  run cudaenv doctor
  assert_output_has "No problems found."
}

@test "a healthy machine raises no alarm, with or without a selection" {
  run cudaenv doctor
  assert_output_has "for CUDA up to" "compute capability" "persistence mode" "PyTorch" "No problems found."
  VIRTUAL_ENV=${PYTHON%/bin/*} run cudaenv exec machine -- cudaenv doctor
  assert_output_has "No problems found."
  run cudaenv match
  assert_status 0
}

@test "a real stub on the path is named" {
  [[ -e $SYSTEM_CUDA/lib64/stubs/libcuda.so ]] || skip "the toolkit has no stub"
  mkdir copied && cp "$SYSTEM_CUDA/lib64/stubs/libcuda.so" copied/libcuda.so.1
  for folder in "$SYSTEM_CUDA/lib64/stubs" "$PWD/copied"; do
    export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    has_error driver-stub "$folder"
  done
}

@test "a real compat library on the path is named" {
  [[ -e $SYSTEM_CUDA/compat/libcuda.so.1 ]] || skip "the toolkit has no compat library"
  export LD_LIBRARY_PATH=$SYSTEM_CUDA/compat${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  [[ $(python3 -c 'import ctypes; print(ctypes.CDLL("libcuda.so.1").cuInit(0))') == 803 ]] || skip "this compat library works here"
  has_error driver-compat "error 803"
}

@test "a real mixed cuDNN is named" {
  local other=(/usr/lib/"$HOSTTYPE"-linux-gnu/libcudnn_{graph,ops}.so.9)
  [[ -e ${other[0]} ]] || skip "there is no cuDNN 9 outside the wheels"
  mkdir half && ln -s "${other[@]}" half
  export LD_LIBRARY_PATH=$PWD/half${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  has_error cudnn-mixed "half/libcudnn_graph.so.9" "wins through LD_LIBRARY_PATH"
}

@test "a process that holds GPU memory is shown, and is healthy itself" {
  mkfifo ready
  "$PYTHON" -c 'import os, time, torch
x = torch.nn.Conv2d(3, 4, 3).cuda()(torch.ones(1, 3, 8, 8).cuda()), torch.ones(1 << 28, device="cuda")
print(os.getpid(), flush=True); time.sleep(60)' >ready 3>&- &
  read -r pid <ready
  judged=$(cudaenv doctor --pid "$pid") || true
  run cudaenv doctor
  kill "$pid"
  assert_output_has "process $pid" " MiB; " "kill $pid"
  output=$judged
  assert_output_has PyTorch "No problems found."
}

# real_code: what cuInit returns in this environment.
real_code() {
  python3 -c 'import ctypes; print(ctypes.CDLL("libcuda.so.1").cuInit(0))'
}

@test "cuInit was called, and a healthy machine has no finding about the driver or its container" {
  local ids
  assert_equal "$(real_code)" 0
  ids=$(cudaenv doctor --json | answer "[(f['id'], f['summary']) for f in it['findings']]")
  [[ $ids != *"CUDA starts was not checked"* && $ids != *container-* && $ids != *no-gpu* ]] || fail "$ids"
}

@test "CUDA_VISIBLE_DEVICES that names no GPU, or one twice, is named with the driver's own code" {
  for value in 99 GPU-00000000 0,0; do
    export CUDA_VISIBLE_DEVICES=$value
    code=$(real_code)
    if ((code == 0)); then
      run cudaenv doctor
      assert_output_has "No problems found."
    else
      has_error gpus-hidden "cuInit gave error $code (CUDA_ERROR_"
    fi
  done
}

@test "a limit on addresses that stops cuInit is named" {
  ulimit -S -v 2000000
  code=$(real_code)
  ((code != 0)) || skip "CUDA starts under this limit"
  has_error cuda-start-failed "cuInit gave error $code" "ulimit -v unlimited"
}

@test "a compat library that works raises no alarm, whatever its folder is called" {
  unpack_compat "$BATS_RUN_TMPDIR/compat"
  mkdir mine && cp -P "$NEW_COMPAT"/lib* mine
  export LD_LIBRARY_PATH=$PWD/mine${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  [[ $(real_code) == 0 ]] || skip "this compat library does not work here"
  run cudaenv doctor
  assert_output_has "No problems found."
  run cudaenv verify machine
  assert_output_has "compat library 595.45.04"
}
