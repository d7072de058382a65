#!/usr/bin/env bats
# Each kind's operation on a real GPU, with every copy that the machine and its PyTorch have.
# CUDAENV_TEST_COMPONENTS names more folders to add, separated by colons.
# shellcheck disable=SC2153,SC2154 # each kind's file sets the variables

load ../support/sandbox
load ../support/real
load ../support/gpu
load ../support/kinds

enter_with_components() {
  local folders folder
  enter_gpu_sandbox "$@"
  IFS=: read -ra folders <<<"${CUDAENV_TEST_COMPONENTS-}"
  [[ -z $PYTHON ]] || folders+=("${WHEELS%/lib/*}")
  for folder in "${folders[@]}"; do cudaenv add "$folder" 2>/dev/null; done
}

# Prints the names of the copies of that kind which fit the machine's toolkit.
fitting_copies() {
  local name
  for name in $(cudaenv list --json | answer "*(one['name'] for one in it['components'] if one['kind'] == '$1')"); do
    ! cudaenv exec machine --with "$1=$name" -- true 2>/dev/null || echo "$name"
  done
}

check_operation() {
  local name
  for name in $(fitting_copies "$KIND"); do
    run cudaenv verify machine --cudnn none --with "$KIND=$name" --full
    assert_output_has $'\npassed: ' "${ON_GPU:-loaded}"
    echo "# $name:$(grep "^  $KIND " <<<"$output")" >&3
    touch "$BATS_TEST_TMPDIR/tried"
  done
}

@test "verify --full runs each copy's operation" {
  ENTER=enter_with_components for_each_kind check_operation
  [[ -e $BATS_TEST_TMPDIR/tried ]] || skip "the machine has no component"
}

@test "NCCL stays on loopback, whatever the user's settings say" {
  enter_with_components "$BATS_TEST_TMPDIR"
  name=$(fitting_copies nccl | head -n 1)
  [[ -n $name ]] || skip "the machine has no NCCL"
  NCCL_SOCKET_IFNAME=absent0 NCCL_NET=IB NCCL_DEBUG=INFO NCCL_DEBUG_FILE=$PWD/log \
    run cudaenv verify machine --with "nccl=$name" --full
  assert_output_has $'\npassed: ' "PreMulSum all-reduce"
  output=$(<log) assert_output_has "lo:127.0.0.1" "Using network Socket"
}

@test "PyTorch in a venv that is not activated convolves with its own cuDNN alone, under a pin that names none" {
  enter_gpu_sandbox
  need_wheels
  [[ $(cudaenv exec machine -- printenv CUDAENV_PROMPT) == *cudnn* ]] || skip "the machine has no cuDNN of its own"
  cudaenv local machine --no-verify
  ln -s "${PYTHON%/bin/*}" venv
  cat >convolve.py <<'END'
import os, torch
torch.nn.Conv2d(3, 8, 3).cuda()(torch.ones(1, 3, 32, 32).cuda()).sum().item()
print(*{os.path.dirname(line.split()[-1]) for line in open("/proc/self/maps") if "/libcudnn" in line})
END
  assert_equal "$(cudaenv exec -- sh -c 'venv/bin/python convolve.py')" "$(realpath "$WHEELS/cudnn/lib")"
}
