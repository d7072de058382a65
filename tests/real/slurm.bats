#!/usr/bin/env bats
# Real Slurm, with two nodes on loopback. Both have CUDA 11.2, and only n1 has 11.8.
# shellcheck disable=SC2016 # jobs expand their own variables

load ../support/sandbox
load ../support/real

# Runs a command on the cluster's network.
login() {
  nsenter --target "$CLUSTER" --net "$@"
}

setup_file() {
  ((EUID == 0)) || skip "Slurm's daemons and their namespaces need root"
  enter_sandbox "$BATS_FILE_TMPDIR"
  cudaenv add "$(real_toolkit 11.2)"
  cudaenv add "$(real_toolkit 11.8)"
  cudaenv global 11.8
  echo "export PATH=$PATH CUDAENV_SYSROOT=$SYS CUDAENV_MIRROR=$CUDAENV_MIRROR" >"$HOME/.profile"
  mkdir "$T/slurm" project
  printf '11.2\nenv TF_CPP_MIN_LOG_LEVEL=1\n' >project/.cudaversion

  unshare --net --mount --pid --fork --mount-proc --kill-child \
    "$REPO/tests/support/cluster" "$T/slurm" "$(real_toolkit 11.8)" &>"$T/slurm/log" 3>&- &
  export CLUSTER=$! SLURM_CONF=$T/slurm/slurm.conf
  disown
  for _ in {1..120}; do
    sleep 0.5
    [[ ! -e $T/slurm/n2.pid || $(login sinfo --noheader --format '%D %t') != "2 idle" ]] || return 0
  done
  fail "the cluster did not start" "$(<"$T/slurm/log")"
}

teardown_file() {
  [[ -z ${CLUSTER-} ]] || kill -KILL "$CLUSTER"
}

setup() {
  cd "$T/work" || return
}

# batch OPTION...: runs the script on stdin as a job, from a shell that has the default selection. Prints its output.
batch() {
  local status=0
  login timeout 120 cudaenv exec 11.8 -- env -u CUDAENV_VERSION sbatch --wait --quiet --output "$T/job.out" "$@" ||
    status=$?
  cat "$T/job.out"
  return "$status"
}

@test "a batch job gets its project's pin with --export=ALL and with NONE" {
  cd project
  local python prefix
  python=$(real_tools)/bin/python prefix=$(cudaenv prefix)
  for export in ALL NONE; do
    run batch --export="$export" <<JOB
#!/bin/bash
echo "inherited \${CUDAENV_PROMPT:-nothing}"
cudaenv exec $python -c 'import ctypes; print("cuDNN", ctypes.CDLL("libcudnn.so.8").cudnnGetVersion())'
eval "\$(cudaenv env)"
echo "has \$LD_LIBRARY_PATH and \$TF_CPP_MIN_LOG_LEVEL"
JOB
    assert_status 0
    assert_output_has "cuDNN 8100" "has $prefix/lib64 and 1" \
      "inherited $([[ $export == ALL ]] && echo cuda:11.8 || echo nothing)"
  done
}

@test "verify --slurm groups like nodes" {
  cd project
  run login cudaenv verify --slurm -- --nodes 2 --label
  assert_status 0
  assert_output_has "n[1-2]  loaded" "cudnn-8.1.0"
  assert_equal "$(login cudaenv verify --slurm --json --full -- -N2 | jq -c '[.nodes[] | .host, .verdict]')" \
    '["n1","loaded","n2","loaded"]'
}

@test "verify --slurm shows the node on which the toolkit is missing" {
  run login cudaenv verify --slurm -- --nodes 2
  assert_status 3
  [[ ${lines[1]} == "  n1 "*" loaded "* ]]
  [[ ${lines[2]} == "* n2 "*" failed "*"$(real_toolkit 11.8), but is not there on this host" ]]
}

@test "inside a job with several tasks a node, each node is checked once" {
  cd project
  run batch --nodes 2 --ntasks 4 --export=NONE <<<$'#!/bin/bash\ncudaenv verify --slurm'
  assert_status 0
  assert_output_has "n[1-2]  loaded"
  assert_output_lacks "srun:"
}

@test "however a job lays out its tasks, each node is checked once, with a GPU of the job's" {
  cd project
  printf '#!/bin/sh\necho "$SLURMD_NODENAME $CUDA_VISIBLE_DEVICES" >>"%s"\n' "$T/seen" >"$T/prolog"
  chmod +x "$T/prolog"
  for layout in '--gpus=4 --ntasks-per-gpu=1' '--ntasks=4 --gpus-per-task=1' '--gres=gpu:2 --ntasks=4 --distribution=plane=2'; do
    rm -f "$T/seen"
    read -ra options <<<"$layout"
    run login timeout 60 salloc --quiet --nodes 2 "${options[@]}" cudaenv verify --slurm -- --task-prolog "$T/prolog"
    assert_status 0
    assert_output_has "n[1-2]  loaded"
    assert_equal "$(sort "$T/seen" | cut -d , -f 1 | xargs)" "n1 0 n2 0"
  done
}

@test "inside a step that holds the job's processors, it does not wait for that step" {
  cd project
  run login timeout 60 srun --nodes 1 --nodelist n1 --cpus-per-task 2 --gres gpu:1 cudaenv verify --slurm
  assert_status 0
  assert_output_has "n1     loaded"
}

@test "srun's refusal is passed on" {
  run login cudaenv verify --slurm -- --partition nowhere
  assert_status 1
  assert_output_has "invalid partition" "no node answered"
}
