#!/usr/bin/env bats
# What people type by habit.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own environment

load ../support/sandbox
load ../support/installs

setup_file() { make_shared_mirror; }
teardown() { stop_mirror; }

setup() {
  enter_with_mirror
}

@test "a component in a toolkit's place installs no toolkit, and gets the command that was meant" {
  mirror_toolkit 9.2.0 9.2.88
  for typed in cudnn-9 cudnn9 cudnn=9 cudnn==9.1.0.70 cuDNN "cudnn 9" "12.4 cudnn 9" "cuda 12.4 cudnn-9.1" cudnn-9.1.0-cuda12; do
    read -ra words <<<"$typed"
    rm -rf "$ROOT"
    run cudaenv install "${words[@]}" --yes
    assert_output_has "cuDNN is a component, not a toolkit"
    assert_equal "$(installed_folders)" ""
    run_printed_command
    assert_equal "$(registered)" "12.4.1 cudnn-9.1.0-cuda12"
  done
  run cudaenv install nccl-2.21
  assert_output_has "run 'cudaenv install 12.4 --with nccl=2.21 --from conda'"
  echo 12.4 >.cudaversion
  run cudaenv install cudnn-9
  assert_output_has "run 'cudaenv install --cudnn 9'"
}

@test "a component's version may have its build number" {
  printf '12.4\ncudnn 9.1.0.70\n' >.cudaversion
  cudaenv install -y
  assert_equal "$(cudaenv exec printenv CUDAENV_PROMPT)" cuda:12.4+cudnn9.1
  cudaenv exec 12.4 --cudnn 9.1.0.70 -- true
  cudaenv exec 12.4 --with cudnn==9.1.0.70 -- true
  CUDAENV_CUDNN=9.1.0.70 cudaenv exec true
  cudaenv uninstall -y cudnn-9.1.0.70
  cudaenv install 12.4 --cudnn 9.1.0.70 -y
  run cudaenv exec 12.4 --cudnn 9.1.1.17 -- true
  assert_status 1
}

@test "a mistyped version is named, on the command line and in a pin" {
  says() { run cudaenv "${@:2}" && assert_status 1 && assert_output_has "$1"; }
  says "did you mean 12.4?" install 124 -y
  says "is a range" install '>=12.1' -y
  says "write the version alone: 12.4" install cudatoolkit=12.4 -y
  says "U+00A0" exec $'12.4\xc2\xa0' -- true
  echo 124 >.cudaversion
  says "did you mean 12.4?" exec true
  echo CUDA_VERSION=12.4 >.cudaversion
  says "write 12.4 alone on that line" exec true
}

@test "-V, -l, -y and ls are short for what they usually are" {
  assert_equal "$(cudaenv -V)" "$(cudaenv --version)"
  cudaenv install -y 12.4
  assert_equal "$(cudaenv install -l)" "$(cudaenv install --list)"
  assert_equal "$(cudaenv ls --bare)" 12.4.1
  assert_equal "$(cudaenv complete -- uninstall -y '')" 12.4.1
  script -qec "cudaenv uninstall -y 12.4.1" /dev/null </dev/null
  assert_equal "$(registered)" ""
}
