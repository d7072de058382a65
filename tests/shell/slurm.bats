#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # each test has its own environment

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  TOOLKIT=$SYS/usr/local/cuda-12.4
  make_toolkit "$TOOLKIT" 12.4.127
  make_cudnn "$TOOLKIT" 9.1.0 12.4
  make_driver 550.54.14 12.4
  cudaenv scan
  echo 12.4 >.cudaversion
  mkdir "$T/nodes" "$T/empty"
  export PATH=$REPO/tests/fakes:$PATH NODES="gpu01 gpu02 gpu03"
}

# assert_row PATTERN: a line of the table, with its runs of blanks squeezed.
assert_row() {
  tr -s ' ' <<<"$output" | grep -qxE "$1" || fail "expected the row: $1" "in: $output"
}

@test "like nodes share a row, and each is told the selection by name" {
  echo 'cd /; export CUDAENV_VERSION=system' >"$T/nodes/gpu02"
  run cudaenv verify --slurm --require-gpu -- --partition=gpu -N3
  assert_status 0
  assert_row ' gpu\[01-03\] passed 12.4.1 cudnn-9.1.0-cuda12 NVIDIA A100-SXM4-40GB 550.54.14 -'
  assert_equal "${#lines[@]}" 2
  [[ $(<"$T/srun-arguments") == *" --partition=gpu -N3 $BUILD/bin/cudaenv verify-node 12.4.1 --cudnn cudnn-9.1.0-cuda12" ]]
}

@test "host lists are in Slurm's notation" {
  NODES="n10 n9 n8 login gpu099 gpu100 gpu102 a1 n" run cudaenv verify --slurm
  assert_row ' a1,gpu\[099-100,102\],login,n\[8-10\],n passed .*'
}

@test "the node without the toolkit is the odd one" {
  echo 'export CUDAENV_ROOT=$T/empty CUDAENV_SYSROOT=$T/empty' >"$T/nodes/gpu01"
  run cudaenv verify --slurm
  assert_status 3
  [[ ${lines[1]} == "  gpu[02-03]  passed"* ]]
  assert_row '\* gpu01 failed 12.4.1 - - - CUDA 12.4.1 is not installed.*'
  assert_output_has "fix for gpu01: run 'cudaenv install"
  run cudaenv verify --slurm --json
  assert_equal "$(jq -c '[.schema, .verdict, .host, .unanswered, (.nodes[] | .verdict, (.stages | length))]' <<<"$output")" \
    '[1,"failed","gpu01",0,"failed",1,"passed",4,"passed",4]'
}

@test "a node without a GPU stands out, and fails only --require-gpu" {
  echo 'export CUDAENV_SYSROOT=$T/empty' >"$T/nodes/gpu03"
  run cudaenv verify --slurm
  assert_status 0
  assert_row '\* gpu03 loaded .*'
  run cudaenv verify --slurm --require-gpu
  assert_status 3
}

@test "a toolkit that only the login node lacks is still checked" {
  mv "$TOOLKIT" "$T/unmounted"
  echo 'mv "$T/unmounted" "$SYS/usr/local/cuda-12.4"' >"$T/nodes/gpu01"
  run cudaenv verify --slurm
  assert_status 0
  assert_row ' gpu\[01-03\] passed .*'
}

@test "a node that does not answer is never a success" {
  echo 'echo "srun: error: gpu02: no such file" >&2; exit 2' >"$T/nodes/gpu02"
  run cudaenv verify --slurm
  assert_status 1
  assert_output_has "gpu[01,03]" "srun: error: gpu02" "1 of 3 nodes did not answer"
  assert_equal "$(cudaenv verify --slurm --json | jq -c '[.verdict, .unanswered]')" '["inconclusive",1]'
  NODES=gpu02 run cudaenv verify --slurm
  assert_status 1
  assert_output_has "no node answered, and srun exited with 2"
}

@test "mistakes are caught before a job is queued" {
  run cudaenv verify 9.0 --slurm
  assert_status 1
  run cudaenv verify --all --slurm
  assert_status 2
  run cudaenv verify -- -N2
  assert_status 2
  [[ ! -e $T/srun-arguments ]]
  PATH=$BUILD/bin run cudaenv verify --slurm
  assert_output_has "there is no srun"
}

@test "srun gets none of a job's own layout, and may share the job with a running step" {
  echo 'env >"$T/environment"' >"$T/nodes/gpu01"
  export SLURM_NTASKS_PER_GPU=2 SLURM_STDOUTMODE=log SLURM_CPU_BIND=mask_cpu:0x1 SLURM_GPUS=4 SLURM_PARTITION=gpu
  cudaenv verify --slurm
  assert_equal "$(grep ^SLURM_ "$T/environment" | grep -v STEP | sort | xargs)" "SLURM_GPUS=4 SLURM_PARTITION=gpu"
  SLURM_JOB_ID=7 cudaenv verify --slurm
  assert_equal "$(grep ^SLURM_ "$T/environment" | grep -v STEP | sort | xargs)" "SLURM_JOB_ID=7 SLURM_OVERLAP=1 SLURM_PARTITION=gpu"
}
