#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # start-up lines are quoted text, and each test has its own environment
# doctor --fix and doctor --report.

load ../support/sandbox
load ../support/installs
load ../support/doctor

setup_file() { make_shared_mirror; }

setup() {
  enter_with_mirror
  L=$SYS/usr/local
  make_driver 550.54.14 12.4
  build_c app 'int main() { return 0; }' "$(needing libcublas.so.12)" "$(needing libcudnn.so.9)"
}

# Runs the commands that the last `run` indented, which are for the user's shell.
catch_up() {
  paste_commands "$(sed -n 's/^  \(unset\|eval\)/\1/p' <<<"$output")"
}

@test "--fix installs and pins, and the shell follows" {
  run cudaenv doctor --fix --yes ./app
  assert_status 0
  assert_output_has "fixing: app cannot load" "running: cudaenv install 12.4 --cudnn 9" "No problems found."
  assert_equal "$(<.cudaversion)" $'12.4\ncudnn 9.1'
  catch_up
  ./app
  run cudaenv doctor --fix --yes ./app
  assert_equal "$output" "$(printf 'No problems found.')"
}

@test "--fix changes nothing without consent" {
  run cudaenv doctor --fix ./app </dev/null
  assert_status 1
  assert_output_has --yes
  assert_equal "$(installed_folders)" ""
  cudaenv install 12.4 --cudnn 9 --yes
  run cudaenv doctor --fix ./app </dev/null
  assert_output_has --yes
  [[ $status != 0 && ! -e .cudaversion ]]
}

@test "--fix changes the pin in force, keeps its other lines, and says that a shell's own choice has to go" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  printf '# ours\n11.8\nenv CUDAARCHS=80\n' >.cudaversion
  mkdir below && cd below
  eval "$(cudaenv init bash)"
  cudaenv use 11.8
  run cudaenv doctor --fix --yes ../app
  assert_status 0
  assert_output_has "unset CUDAENV_VERSION"
  [[ ! -e .cudaversion ]]
  assert_equal "$(sort ../.cudaversion)" $'# ours\n12.4\ncudnn 9.1\nenv CUDAARCHS=80'
  catch_up
  ../app
}

@test "--fix in the home folder sets the default, and writes no pin there" {
  cd ~
  cudaenv doctor --fix --yes "$T/work/app"
  [[ ! -e .cudaversion ]]
  assert_equal "$(head -n 1 "$ROOT/version")" 12.4
}

@test "--fix installs what a pin asks for, and leaves the pin as it is" {
  printf '12.4.1\ncudnn 9.1\n' | tee expected >.cudaversion
  cudaenv doctor --fix --yes ./app
  cmp .cudaversion expected
  cudaenv exec ./app
}

@test "--fix runs neither sudo nor pip, and prints those steps" {
  mkdir "$T/bin"
  program "$T/bin/sudo"
  make_venv
  package nvidia_cudnn_cu11-9.1.0.70 nvidia/cudnn/lib/libcudnn.so.9
  package nvidia_cudnn_cu12-9.1.0.70 nvidia/cudnn/lib/libcudnn.so.9
  echo 535.104.05 >"$SYS/sys/module/nvidia/version"
  PATH=$T/bin:$PATH run cudaenv doctor --fix --yes
  assert_status 3
  assert_output_has "yours to run" "sudo reboot" "-m pip uninstall"
  [[ ! -e $T/ran && ! -e .cudaversion ]]
}

@test "an install that fails ends --fix before the pin" {
  rm -r "$T/mirror"
  run cudaenv doctor --fix --yes ./app
  assert_status 1
  assert_output_has "did not finish"
  [[ ! -e .cudaversion ]]
}

@test "options that do not go together are refused" {
  for words in "--fix --json" "--fix --report" "--fix --pid 1" "--report --json" --yes "-- a b"; do
    read -ra words <<<"$words"
    run cudaenv doctor "${words[@]}"
    assert_status 2
  done
  run cudaenv doctor -- ./app
  assert_output_has "app cannot load"
}

@test "--report has the machine and the findings, and nothing personal" {
  export USER=ada.lovelace HF_TOKEN=hunter2hunter2 CUDAENV_MIRROR=https://ada:s3cret@127.0.0.1:1/cuda
  export LD_LIBRARY_PATH=$HOME/gone:/scratch/$USER/cuda/lib64:'/x/```/y' NCCL_SOCKET_IFNAME=$HOSTNAME
  echo "export LD_LIBRARY_PATH=$HOME/gone; export WANDB_API_KEY=0123abcd" >~/.bashrc
  mkdir -p "$SYS/proc/4242" && printf 'vllm\0--api-key\0letmein\0--user=hunter2hunter2\0' >"$SYS/proc/4242/cmdline"
  make_driver 550.54.14 12.4 process=4242,2048
  run cudaenv doctor --report ./app
  assert_status 3
  assert_output_has "### Findings" "$(cudaenv --version | cut -d ' ' -f 2)" 550.54.14 "[library-missing]" \
    "LD_LIBRARY_PATH=~/gone:/scratch/USER/cuda" "NCCL_SOCKET_IFNAME=HOST" "https://***@127" '````text'
  for private in "$HOME" lovelace hunter2 s3cret 0123abcd letmein; do
    assert_output_lacks "$private"
  done
}

# extension_for CUDART NAME: a package with no framework, which needs that runtime.
extension_for() {
  library "$SITE/$2/_core.so" '' "$(needing "$1")"
  package "$2-1.0" "$2/_core.so"
}

@test "--fix keeps a pin that serves a package, whatever another package or program needs" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_venv
  extension_for libcudart.so.12 new
  echo 12.4 >.cudaversion
  program old "$(needing libcudart.so.11.0)"
  run cudaenv doctor --fix --yes ./old
  assert_status 3
  assert_output_has "the selection stays" "new 1.0 cannot load libcudart.so.12"
  extension_for libcudart.so.11.0 aged
  run cudaenv doctor --fix --yes
  assert_status 3
  assert_output_has "a pin of its own"
  assert_equal "$(<.cudaversion)" 12.4
}

@test "--fix does not change a pin for a warning" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  full_toolkit "$L/cuda-12.4" 12.4.127
  make_venv
  make_torch 2.5.1 12.4
  echo 11.8 >.cudaversion
  run cudaenv exec -- cudaenv doctor --fix --yes
  assert_output_has "only for an error" "[framework-toolkit-differs]"
  assert_equal "$(<.cudaversion)" 11.8
}
