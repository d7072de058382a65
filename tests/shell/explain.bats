#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # messages are quoted text, and each test has its own environment
# explain: how a message gets in, and how it is held against this machine. tests/unit has the messages themselves.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/explain

setup() {
  enter_sandbox
  L=$SYS/usr/local
}

OOM='RuntimeError: CUDA error: out of memory'

missing() {
  echo "ImportError: $1: cannot open shared object file: No such file or directory"
}

@test "a message comes as one word, as several, from a pipe or from a file" {
  echo "$OOM" >train.log
  expected=$(cudaenv explain "$OOM")
  [[ $expected == 'error (unconfirmed): '*'[gpu-out-of-memory]'*"the message: $OOM"*'fix: '* ]] || fail "$expected"
  assert_equal "$(cudaenv explain RuntimeError: CUDA error: out of memory)" "$expected"
  assert_equal "$(cudaenv explain <train.log)" "$expected"
  assert_equal "$(cudaenv explain - <train.log)" "$expected"
  assert_equal "$(cudaenv explain train.log)" "$expected"
  assert_equal "$(cudaenv explain <(cat train.log))" "$expected"
}

@test "text that starts with a dash is text, and a mistyped option is not" {
  explain '-- Could NOT find CUDAToolkit (missing: CUDA_CUDART)'
  explains toolkit-missing confirmed
  explain -- Could NOT find CUDAToolkit
  explains toolkit-missing confirmed
  run cudaenv explain /usr/bin/ld: cannot find -lcudart --json
  assert_equal "$(jq -r '.findings[].id' <<<"$output")" toolkit-missing
  run cudaenv explain --jsno "$OOM"
  assert_status 2
  run cudaenv explain --help
  assert_output_has TEXT --python --json
}

@test "on a terminal it asks for a message, and does not wait" {
  run script -qec 'cudaenv explain' /dev/null </dev/null
  assert_status 2
  assert_output_has "explain needs an error message" "| cudaenv explain"
}

@test "what it does not know exits 1" {
  for text in 'CUDA is fast' "KeyError: 'label'" ''; do
    run cudaenv explain "$text"
    assert_status 1
    assert_output_has "I do not know this one"
  done
  assert_equal "$(cudaenv explain --json nonsense 2>/dev/null | jq -c .findings)" '[]'
  run cudaenv explain logs/train.log
  assert_output_has "no file has that name"
  run cudaenv explain "$T"
  assert_status 1
  assert_output_has "cannot read $T"
}

@test "a library that no judged program needs is looked for, and the fix makes the real loader find it" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  program app "$(needing libcublas.so.11)"
  on_path "$L/cuda-12.4"
  message=$(./app 2>&1) || true
  explain "$message"
  explains library-missing confirmed "sees libcublas.so.12" "fix: cudaenv install 11.8 && cudaenv use 11.8"
  full_toolkit "$L/cuda-11.8" 11.8.89
  explain "$message"
  explains library-unreachable confirmed "in the toolkit 11.8" "fix: cudaenv use 11.8"
  apply_fix
  ./app
  explain "$message"
  explains library-missing unconfirmed "the loader finds"
}

@test "the libraries that one log misses get one toolkit" {
  explain "$(missing libcublas.so.11 && missing libcusolver.so.10 && echo 'Cannot dlopen some GPU libraries')"
  explains library-missing confirmed "libcublas.so.11, libcusolver.so.10" "cudaenv use 11.0"
}

@test "a part of cuDNN, a component, and what lies outside the default profile are installed by name" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  on_path "$L/cuda-12.4"
  explain "$(missing libnccl.so.2)"
  explains library-missing confirmed "--with nccl=2" "cudaenv install 12.4"
  explain "$(missing libnppc.so.11)"
  explains library-missing confirmed "cudaenv install 11.8 --profile full"
  explain "$(missing libcudart.so.99)"
  explains library-missing confirmed "no release that cudaenv knows"
  explain "$(missing libcudnn_ops.so.9)"
  explains library-missing confirmed "cudaenv install 12.4 --cudnn 9"

  make_cudnn "$T/cudnn" 9.1.0 12.4
  fake_versioned "$T/cudnn/lib64" libcudnn_test.so.9 9.1.0 # a part that no cuDNN of the machine's has
  cudaenv add "$T/cudnn"
  program app "$(needing libcudnn_test.so.9)"
  explain "$(./app 2>&1)"
  explains library-unreachable confirmed "cudaenv use 12.4 --cudnn 9.1"
  apply_fix
  ./app
}

@test "a library in a wheel is reached by its folder, in the Python that --python names" {
  make_venv
  wheel_cudnn 9.1.0.70 test
  python=$VIRTUAL_ENV/bin/python
  unset VIRTUAL_ENV
  program app "$(needing libcudnn_test.so.9)"
  explain --python "$python" "$(./app 2>&1)"
  assert_equal "$(jq -r '.findings[].id' <<<"$REPORT")" library-unreachable
  eval "$(jq -r '.findings[].fix' <<<"$REPORT")"
  ./app
}

@test "doctor's finding confirms a message, and only one that fits it" {
  make_driver 550.54.14 12.4
  full_toolkit "$L/cuda-12.4" 12.4.127
  on_path "$L/cuda-12.4"
  message='CUDA error: CUDA driver is a stub library'
  explain "$message"
  explains driver-stub unconfirmed
  ln -s libcuda.so "$L/cuda-12.4/lib64/stubs/libcuda.so.1"
  LD_LIBRARY_PATH=$L/cuda-12.4/lib64/stubs:$LD_LIBRARY_PATH
  explain "$OOM"
  explains gpu-out-of-memory unconfirmed "this machine's NVIDIA A100"
  explain "$message"
  explains driver-stub confirmed "the message: $message" lib64/stubs
  fix_cures
}

@test "a message with several causes stays unclear, unless this machine settles it" {
  make_driver 550.54.14 12.4
  message='RuntimeError: Torch is not able to use GPU'
  explain "$message"
  explains cause-unclear unconfirmed
  CUDA_VISIBLE_DEVICES=-1 explain 'RuntimeError: No CUDA GPUs are available'
  explains gpus-hidden confirmed
  full_toolkit "$L/cuda-13.0" 13.0.48
  on_path "$L/cuda-13.0"
  explain "$message"
  explains driver-too-old confirmed
}

@test "a machine with no GPU is not told to install a driver" {
  explain "$(missing libcuda.so.1)"
  explains driver-library-missing confirmed "run it on a machine with an NVIDIA GPU"
}

@test "causes come before consequences, once each, and noise is a note" {
  explain "$(
    echo 'Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN'
    for rank in 0 1 2; do
      echo "[rank$rank]: ncclUnhandledCudaError: Call to CUDA function failed."
      echo "[rank$rank]: $OOM"
    done
    echo 'Failed to initialize NVML: Driver/library version mismatch'
  )"
  assert_equal "$(jq -r '[.findings[] | .id + ":" + .severity] | join(" ")' <<<"$REPORT")" \
    "driver-mismatch:error gpu-out-of-memory:error harmless-message:note"
}

@test "a missing nvcc, header and link library get fixes that the real shell and compiler obey" {
  full_toolkit "$T/cuda" 12.4.127
  cudaenv add "$T/cuda"
  explain "$(bash -c nvcc 2>&1)"
  explains toolkit-missing confirmed "fix: cudaenv use 12.4"
  (apply_fix && nvcc --version)

  PATH=$T/cuda/bin:$PATH
  touch "$T/cuda/include/cuda_test.h" # names that no toolkit of the machine's has
  fake_library "$T/cuda/lib64/libcudart_test.so" libcudart_test.so
  printf '#include <cuda_test.h>\nint main() {}\n' >main.c
  explain "$(cc main.c -lcudart_test 2>&1)"
  explains build-path-missing confirmed CPATH
  apply_fix
  explain "$(cc main.c -lcudart_test 2>&1)"
  explains build-path-missing confirmed LIBRARY_PATH
  apply_fix
  cc main.c -lcudart_test

  rm "$T/cuda/include/cusolverDn.h"
  explain 'fatal error: cusolverDn.h: No such file or directory'
  explains toolkit-partial confirmed "cudaenv install 12.4 --profile default"
}

@test "a target that nvcc does not know gets a toolkit that does" {
  full_toolkit "$L/cuda-11.3" 11.3.109
  full_toolkit "$L/cuda-12.4" 12.4.127
  on_path "$L/cuda-11.3"
  message="nvcc fatal   : Unsupported gpu architecture 'compute_89'"
  explain "$message"
  explains gpu-too-new confirmed "fix: cudaenv use 12.4"
  apply_fix
  explain "$message"
  explains gpu-too-new unconfirmed "the build ran another compiler"
}

@test "a hostile log steers neither the terminal nor a fix" {
  mkdir "$T/lib"
  echo 'GROUP ( libc.so.6 )' >"$T/lib/libprecious.so"
  export LD_LIBRARY_PATH=$T/lib
  {
    printf '\033]0;title\a\033[2J\233 $(touch hit) `touch hit`;'
    missing libprecious.so
    missing "$T/lib/libevil.so"
    echo "$T/lib/libprecious.so: invalid ELF header"
    echo "No module named 'evil'; cannot find -lcudart/../../evil; fatal error: cuda/../../../evil.h: No such file or directory"
    echo 'The detected CUDA version (1.1) mismatches the version that was used to compile PyTorch (666.6)'
  } >hostile.log
  run cudaenv explain hostile.log
  assert_status 0
  assert_output_lacks $'\033'
  assert_output_lacks $'\233'
  explain hostile.log
  output=$(jq -r '.plan[] | sub("#.*"; "")' <<<"$REPORT")
  for text in touch precious "$T/lib" evil.h 666 pip; do
    assert_output_lacks "$text"
  done
}

@test "an endless line is read in bounded memory" {
  skip_if_sanitized
  # Kept whole, with the places of its letters, this line would take 60 MB.
  { head -c 10M /dev/zero | tr '\0' = && echo "$OOM"; } >endless.log
  run /usr/bin/time -o peak -f %M cudaenv explain endless.log
  assert_output_has '[gpu-out-of-memory]'
  (($(<peak) < 30000)) || fail "it took $(<peak) kB"
}
