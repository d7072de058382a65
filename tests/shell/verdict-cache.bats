#!/usr/bin/env bats
# Verifying before a switch, remembered verdicts, and the probe that a prompt starts.
# shellcheck disable=SC2016 # the scripts are for the inner shell

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  unset CUDAENV_VERIFY
  CUDA=$SYS/usr/local/cuda-12.4
  LIB=$CUDA/targets/$HOSTTYPE-linux/lib
  make_toolkit "$CUDA" 12.4.127
  make_cudnn "$CUDA" 9.1.0 12.4
  make_driver 550.54.14 12.4
  cudaenv scan
  mkdir project
  echo 12.4 >project/.cudaversion
}

probes_afresh() {
  run cudaenv exec --verify 12.4 -- true
  assert_output_has "  identity  "
}

reuses() {
  run cudaenv exec --verify 12.4 -- true
  [[ $output =~ ^"cudaenv: CUDA 12.4"[^$'\n']*" $1 "[0-9]+" s ago"[^$'\n']*$ ]] || fail "not one line with an age: $output"
}

# Types the lines into an interactive bash with the hook. `settled` waits there for a background verdict.
at_prompts() {
  cat >rc <<'END'
eval "$(cudaenv init bash)"
settled() { for _ in {1..500}; do [[ $(ls "$ROOT/cache/verdicts" 2>/dev/null) =~ ^[0-9a-f]{16}$ ]] && break; sleep 0.02; done; }
END
  run bash --noediting --rcfile rc -i < <(printf '%s\n' "$@")
}

@test "a good verdict is reused until a library, the driver, the boot or the loader's variables change" {
  probes_afresh
  reuses passed
  PATH=$PATH:/elsewhere reuses passed
  touch "$LIB/libcudnn_ops.so.9.1.0"
  probes_afresh
  add_library "$CUDA" 12.4.127 nvrtc
  probes_afresh
  make_driver 550.90.07 12.4
  probes_afresh
  mkdir -p "$SYS/proc/sys/kernel/random"
  echo another >"$SYS/proc/sys/kernel/random/boot_id"
  probes_afresh
  LD_LIBRARY_PATH=$T/$'\xff' probes_afresh
  LD_LIBRARY_PATH=$T/$'\xff' reuses passed
  CUDA_VISIBLE_DEVICES='' probes_afresh
  CUDA_VISIBLE_DEVICES='' reuses loaded
  reuses passed
}

@test "a driver that arrives ends a verdict of loaded" {
  rm "$DRIVER"/libcuda*
  probes_afresh
  reuses loaded
  make_driver 550.54.14 12.4
  probes_afresh
}

@test "a switch never reuses a verdict that is not good, and only failed stops it" {
  for fault in cuInit=803 cuDevicePrimaryCtxRetain=46; do
    make_driver 550.54.14 12.4 "$fault"
    probes_afresh
    probes_afresh
    assert_status 0
  done
  make_driver 550.54.14 12.4 cuLaunchKernel=wrong
  probes_afresh
  assert_status 3
}

@test "a damaged or unwritable cache costs only a probe" {
  probes_afresh
  for entry in "$ROOT"/cache/verdicts/*; do truncate -s 30 "$entry"; done
  probes_afresh
  rm -r "$ROOT/cache/verdicts"
  : >"$ROOT/cache/verdicts"
  probes_afresh
  assert_status 0
}

@test "a failed selection changes nothing unless forced, or not checked" {
  make_driver 550.54.14 12.4 cuLaunchKernel=wrong
  run cudaenv local 12.4
  assert_status 3
  assert_output_has "wrong numbers" "nothing was changed" --force
  [[ ! -e .cudaversion ]]
  cudaenv local 12.4 --force
  cudaenv local 12.4 --no-verify
  CUDAENV_VERIFY=off cudaenv local 12.4
  echo 'verify = false' >"$ROOT/config.toml"
  cudaenv local 12.4
  CUDAENV_VERIFY=off run cudaenv exec --verify 12.4 -- true
  assert_status 3
}

# After `use` with these arguments, the hook marks the prompt from the same verdict and starts no probe of its own.
hook_finds_verdict_of_use() {
  rm -rf "$ROOT/cache/verdicts"
  at_prompts "cudaenv use 12.4 $*; ls -i '$ROOT/cache/verdicts' >'$T/after-use'" 'cd project' 'echo "[$CUDAENV_PROMPT]"'
  assert_output_has "cuda:12.4+cudnn9" '!]' && assert_equal "$(ls -i "$ROOT/cache/verdicts")" "$(<"$T/after-use")"
}

@test "the hook finds the verdict of use, whatever the libs and wheels" {
  make_driver 470.57.02 11.4
  hook_finds_verdict_of_use
  hook_finds_verdict_of_use --libs off
  LD_LIBRARY_PATH=/opt/x:$CUDA/lib64 hook_finds_verdict_of_use
  wheels=$PWD/.venv/lib/python3.11/site-packages
  fake_library "$wheels/nvidia/cuda_runtime/lib/libcudart.so.12" libcudart.so.12
  make_cudnn "$wheels/nvidia/cudnn" 9.5.0 12.4 lib
  mkdir "$wheels"/nvidia_{cuda_runtime_cu12-12.4.127,cudnn_cu12-9.5.0.50}.dist-info
  : >.venv/pyvenv.cfg
  hook_finds_verdict_of_use
  VIRTUAL_ENV=$PWD/.venv hook_finds_verdict_of_use
  assert_output_has "with their cuDNN 9.5.0"
}

@test "cd does not wait; a later prompt reports a failure, and a fresh verify clears it" {
  tell_fake "$LIB/libcudnn.so.9" cudnnConvolutionForward=wrong
  at_prompts 'cd project; echo "first [$CUDAENV_PROMPT]"' settled 'echo "then [$CUDAENV_PROMPT]"' \
    "sed -i s/=wrong/=0/ '$LIB/libcudnn.so.9.1.0'; command cudaenv verify" 'echo "last [$CUDAENV_PROMPT]"'
  assert_output_has "first [cuda:12.4+cudnn9.1]" "failed its check: cudnnConvolutionForward gave wrong numbers" \
    'then [cuda:12.4+cudnn9.1!]' "last [cuda:12.4+cudnn9.1]"
}

@test "a background probe makes no context on a GPU that is in use or exclusive" {
  for state in process=4242,100 exclusive=1; do
    rm -rf "$ROOT/cache/verdicts"
    make_driver 550.54.14 12.4 "$state" cuDevicePrimaryCtxRetain=crash
    at_prompts 'cd project' settled 'echo "[$CUDAENV_PROMPT]"'
    assert_output_has "[cuda:12.4+cudnn9.1]"
    grep -q "so it was left alone" "$ROOT"/cache/verdicts/*
  done
}

@test "with verification off, entering a project starts no probe" {
  needs_strace
  for setting in off on; do
    CUDAENV_VERIFY=$setting strace -f -o "$setting.trace" -e trace=execve \
      bash --norc -i <<<$'eval "$(cudaenv init bash)"\ncd project\necho "$CUDAENV_PROMPT"' >"$setting.prompt"
  done
  assert_equal "$(<off.prompt) $(grep -c cudaenv-probe off.trace)" "cuda:12.4+cudnn9.1 0"
  grep -q cudaenv-probe on.trace
}

@test "it goes by the GPU that is visible, not by NVML's first" {
  make_driver 550.54.14 12.4 gpu=Busy,8.0 gpu=Idle,8.0 process=4242,100,0
  export CUDA_VISIBLE_DEVICES=1
  at_prompts 'cd project' settled
  reuses passed
  assert_output_has "on Idle"
}

@test "the claim of a probe that was killed blocks nothing" {
  probes_afresh
  for entry in "$ROOT"/cache/verdicts/*; do mv "$entry" "$entry.claim"; done
  at_prompts 'cd project' settled
  reuses passed
}

@test "list asks NVML once a boot and driver" {
  needs_strace
  make_driver 550.54.14 12.4 gpu=K80,3.7
  run cudaenv list
  assert_output_has "GPU unsupported"
  run strace -f -e trace=execve cudaenv list
  assert_output_has "GPU unsupported"
  assert_output_lacks cudaenv-probe
  make_driver 470.57.02 11.4
  run cudaenv list
  assert_output_has "needs driver 525"
}

@test "no probe is started in the background when checks are turned off" {
  cd project
  # A switch by cd asks the shell to come back at the prompt, to start one.
  due() { bash -c 'eval "$(cudaenv hook bash change 2>/dev/null)"; echo "$__cudaenv_due"'; }
  assert_equal "$(due)" 1
  assert_equal "$(CUDAENV_VERIFY=off due)" ''
  echo 'verify = false' >"$ROOT/config.toml"
  assert_equal "$(due)" ''
  cudaenv hook bash prompt | cat
  [[ ! -e $ROOT/cache/verdicts ]]
}
