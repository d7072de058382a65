#!/usr/bin/env bats
# Servers, programs and locks that keep an install waiting.
# shellcheck disable=SC2030,SC2031 # each test is meant to have its own environment

load ../support/sandbox
load ../support/installs

setup_file() { make_shared_mirror; }
teardown() { stop_mirror; }

setup() {
  enter_with_mirror
}

# fake_conda COMMANDS: a conda that has CUDA 11.2, is as talkative as the real one, and then runs COMMANDS.
fake_conda() {
  make_toolkit "$T/package" 11.2.152
  cat >"$T/conda" <<END
#!/bin/sh
case "\$*" in *--dry-run*) echo '{"actions": {"LINK": [{"name": "cudatoolkit", "version": "11.2.2"}]}}' && exit ;; esac
echo "Transaction in \$4"
echo "Linking cudatoolkit" >&2
cp -a "$T/package" "\$4"
$1
END
  chmod +x "$T/conda"
  export CONDA_EXE=$T/conda
}

@test "a mirror that answers 403 for what it lacks serves what it has" {
  rm "$(redist_folder cuda)/index.html" "$(redist_folder cudnn)/index.html" "$(redist_folder cuda)/redistrib_12.4.1.json"
  mirror_toolkit 12.4.0 12.4.99
  serve_mirror s3:/ 403:index.html
  cudaenv install 12.4 --cudnn 9.1 --yes
  assert_equal "$(registered)" "12.4.0 cudnn-9.1.0-cuda12"
  for version in 12.6 11.2; do
    run cudaenv install "$version"
    assert_status 1
    assert_output_has "HTTP status 403" "a mirror may lack that file"
  done
}

@test "it waits as long as a busy server asks, and says so" {
  serve_mirror busy=2:libcublas busy=1:.json
  run cudaenv install 12.4 --yes
  assert_status 0
  assert_output_has "HTTP status 429; waiting 2 s, as the server asks"
  assert_equal "$(grep -c libcublas "$T/requests")" 2
}

@test "but not for a day" {
  serve_mirror busy=86400:libcublas
  run cudaenv install 12.4 --yes
  assert_refused "asks to wait 86400 s" "at most 300 s" "try again later"
}

@test "a download that trickles is given up, and resumed later" {
  serve_mirror trickle:libcublas
  CUDAENV_INSTALL_TIMEOUT=1 run cudaenv install 12.4 --yes
  assert_refused libcublas "it is too slow" resumes
  assert_equal "$(grep -c libcublas "$T/requests")" 2
  serve_mirror
  cudaenv install 12.4 --yes
  assert_whole_toolkit
  grep 'libcublas.* bytes=' "$T/requests"
}

@test "the wait for another install has an end" {
  cudaenv install 12.4 --yes
  for command in "install 12.4 --cudnn 9 --yes" "uninstall 12.4.1"; do
    read -ra words <<<"$command"
    CUDAENV_INSTALL_TIMEOUT=1 run flock "$ROOT/install.lock" cudaenv "${words[@]}"
    assert_status 1
    assert_output_has "waiting for another install" "still holds $ROOT/install.lock after 1 s"
  done
  CUDAENV_INSTALL_TIMEOUT=soon run cudaenv install 12.4 --cudnn 9 --yes
  assert_status 1
  assert_output_has "CUDAENV_INSTALL_TIMEOUT is 'soon', not a number of seconds"
}

@test "a conda or a runfile that does nothing is ended, and one that works in silence is not" {
  export CUDAENV_INSTALL_TIMEOUT=1
  fake_conda "sleep 600"
  run cudaenv install 11.2 --from conda --yes
  assert_refused "conda has done nothing for 1 s" "Linking cudatoolkit"
  make_runfile cuda.run 12.6.77 "sleep 600"
  run cudaenv install cuda.run --yes
  assert_refused "NVIDIA's installer has done nothing for 1 s"
  fake_conda "timeout 2 cat /dev/zero >/dev/null; true"
  cudaenv install 11.2 --from conda --yes
}

@test "conda's own output is shown only if it fails" {
  fake_conda "exit 7"
  run script -qec "cudaenv install 11.2 --from conda --yes" /dev/null
  assert_refused "Transaction in" "Linking cudatoolkit" "failed with status 7"
  fake_conda true
  run script -qec "cudaenv install 11.2 --from conda --yes" /dev/null
  assert_output_has "conda is downloading" "is now installed"
  assert_output_lacks Linking
  assert_output_lacks .cudaenv-work
}
