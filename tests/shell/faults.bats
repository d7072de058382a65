#!/usr/bin/env bats
# Every command that stores something, killed or failed at each of its steps. install-faults.bats has the installer,
# and tests/real/faults.bats the other commands that install or uninstall.
# shellcheck disable=SC2016 # the scripts are for the inner shell

load ../support/sandbox
load ../support/fakes
load ../support/faults
load ../support/fit
load ../support/kinds
load ../support/mirror
load ../support/projects

setup() {
  enter_sandbox
  LINK=$SYS/usr/local/cuda
  make_toolkit "$SYS/opt/cuda-11.2" 11.2.152
  make_toolkit "$SYS/opt/cuda-12.4" 12.4.127
  make_toolkit "$T/elsewhere" 11.8.89
  make_cudnn "$SYS/opt/cudnn" 7.6.5 11.2
  ln -s ../../opt/cuda-11.2 "$LINK"
  cudaenv scan 2>/dev/null
}

teardown() { show_last_fault; }
teardown_file() { report_faults; }

# Prints the view that 11.2 gets, after it was mended if it had to be.
served_view() {
  find "$(cudaenv prefix 11.2)" -name '*.cudaenv-tmp.*' -o -type f -exec cksum {} + -o -printf '%P %l\n' | sort
}

# bats test_tags=faults
@test "scan, add and remove" {
  needs_strace
  rm -r "$ROOT"
  sweep stored cudaenv scan
  sweep stored cudaenv add "$T/elsewhere" --name mine
  sweep stored cudaenv remove mine
}

# bats test_tags=faults
@test "an add and a remove that write both registry files" {
  needs_strace
  # shellcheck source=/dev/null
  source "$REPO/tests/kinds/nccl.bash"
  make_component "$T/elsewhere" 2.21.5 11.8 lib64
  sweep stored cudaenv add "$T/elsewhere"
  sweep stored cudaenv remove nccl-2.21
}

# bats test_tags=faults
@test "local, global, their --unset, and match --pin" {
  needs_strace
  printf '# ours\n11.2\npreset tensorflow-tuned\n' >.cudaversion
  sweep stored cudaenv local 12.4 --libs off
  sweep stored cudaenv match tensorflow==2.5 --pin
  sweep stored cudaenv local --unset
  sweep stored cudaenv global 12.4
  sweep stored cudaenv global --unset
}

# bats test_tags=faults
@test "init --install and --uninstall" {
  needs_strace
  echo 'alias ll="ls -l"' >"$HOME/.bashrc"
  sweep stored cudaenv init bash --install
  sweep stored cudaenv init bash --uninstall
}

# bats test_tags=faults
@test "link keeps the link and the way back in step" {
  needs_strace
  cudaenv add "$T/elsewhere"
  cudaenv link 11.8 --force
  link_and_way_back() {
    local before
    before=$(cudaenv link)
    cudaenv link - --force 2>/dev/null
    echo "$before after $(cudaenv link)."
    cudaenv link - --force 2>/dev/null
  }
  sweep link_and_way_back cudaenv link 12.4 --force
}

@test "a link whose privileged step fails keeps the way back" {
  cudaenv link 12.4 --force
  mkdir failing
  ln -s /bin/false failing/mv
  PATH=$PWD/failing:$PATH run cudaenv link 11.2 --force
  assert_status 1
  cudaenv link - --force
  assert_equal "$(realpath "$LINK")" "$SYS/opt/cuda-11.2"
}

# bats test_tags=faults
@test "building a view, and bringing it up to date" {
  needs_strace
  sweep served_view cudaenv prefix 11.2
  rm "$SYS/opt/cuda-11.2/include/cuda_runtime.h"
  touch "$SYS/opt/cuda-11.2/include/added.h"
  sweep served_view cudaenv prefix 11.2
  assert_equal "$(served_view | grep -oE '/(added|cuda_runtime)\.h$')" /added.h
}

# bats test_tags=faults
@test "verify's cache" {
  needs_strace
  unset CUDAENV_VERIFY
  make_driver 550.54.14 12.4
  echo 12.4 >.cudaversion
  verified_prompt() { cudaenv exec --verify -- printenv CUDAENV_PROMPT 2>/dev/null; }
  sweep verified_prompt cudaenv verify
  assert_equal "$(verified_prompt)" cuda:12.4
}

# bats test_tags=faults
@test "export modules and export jupyter" {
  needs_strace
  cudaenv remove cudnn-7
  sweep stored cudaenv export modules modules
  sweep stored cudaenv export jupyter
}

# bats test_tags=faults
@test "lock writes the pin and the lock" {
  needs_strace
  mirror_toolkit 12.4.1 12.4.127
  echo '12.4 # ours' >.cudaversion
  sweep stored cudaenv lock
  [[ -s .cudaversion.lock ]]
}

# bats test_tags=faults
@test "a sync that pins and trusts" {
  needs_strace
  write_uv_lock 12.4.127
  make_wheels .venv 12.4.127
  pin_and_trust() {
    stored
    cudaenv sync --dry-run --json 2>/dev/null | jq -r '"to trust: \(.trust)"'
  }
  sweep pin_and_trust cudaenv sync --yes
  output=$(pin_and_trust) assert_output_has .cudaversion 'to trust: null'
}

# bats test_tags=faults
@test "a project stays known while its record is made and replaced, until it is forgotten" {
  needs_strace
  records() { cat "$ROOT"/projects/* 2>/dev/null | awk '/^path / { path = $2 } /^[0-9]/ { print $0, "in", path }'; }
  echo 12.4 >.cudaversion
  MAY_BE_SKIPPED=1 sweep records cudaenv exec true
  MAY_BE_SKIPPED=1 sweep records cudaenv local 11.2 --cudnn none
  assert_equal "$(records)" "11.2 in $PWD"
  sweep records cudaenv prune --forget "$PWD"
  assert_equal "$(records)" ''
}

@test "a file that cannot be read is never taken for an empty one, and written over" {
  needs_strace
  printf '11.2\nlibs off\n' | tee .cudaversion "$ROOT/version" >"$HOME/.bashrc"
  before=$(stored)
  # unreadable FILE ARGUMENT...
  unreadable() {
    for calls in %%stat /^open read; do
      run strace -o /dev/null -P "$1" -e "inject=$calls:error=ESTALE" cudaenv "${@:2}"
      count_fault "$calls of $1"
      assert_status 1
      assert_output_has "cannot read $1: Stale file handle"
      assert_equal "$(stored)" "$before"
    done
  }
  unreadable "$HOME/.bashrc" init bash --install
  unreadable "$ROOT/registry.toml" add "$T/elsewhere"
  unreadable "$ROOT/version" global 12.4
  unreadable "$PWD/.cudaversion" local 12.4
  unreadable "$PWD/.cudaversion" exec true
  unreadable "$PWD/.cudaversion" sync --yes
  unreadable "$PWD/.cudaversion" lock
  cd ..
  unreadable "$ROOT/version" exec true
}

# at_once COMMAND...: starts it 64 times, with {} for the number, and fails if any of them does.
at_once() {
  seq 64 | timeout 120 xargs -P 64 -I {} "$@"
}

@test "64 writers at once lose no entry, and readers meanwhile see whole files" {
  skip_if_sanitized # such a build is so slow that the last writers give up waiting for the lock
  seq -f "$T/copy%g" 64 | xargs -n 1 cp -a "$T/elsewhere"
  at_once sh -c 'cudaenv add "$T/copy{}" --name copy{} && cudaenv prefix copy{} && cudaenv scan'
  assert_equal "$(cudaenv list --bare | grep -c '^copy')" 64
  at_once sh -c 'cudaenv global copy{} && cudaenv local copy{} && cudaenv global && cudaenv local'
  [[ $(<"$ROOT/version") =~ ^copy[0-9]+$ ]]
  assert_equal "$(ls -A) $(<.cudaversion)" ".cudaversion 11.8"
  at_once cudaenv remove 'copy{}'
  assert_equal "$(cudaenv list --bare | xargs)" "11.2.2 12.4.1"
}

@test "64 at once share one whole view, one start-up line and one link" {
  at_once cudaenv exec 11.2 -- sh -c 'test -e "$CUDA_HOME/lib64/libcudnn.so.7" && nvcc --version'
  at_once cudaenv init bash --install
  assert_equal "$(wc -l <"$HOME/.bashrc")" 1
  at_once cudaenv link 12.4 --force
  cudaenv link - --force
  assert_equal "$(realpath "$LINK")" "$SYS/opt/cuda-11.2"
}

on_a_full_disk() {
  local before words
  cp -a "$HOME" "$T/copy"
  mount -t tmpfs -o size=256k none "$HOME"
  cp -a "$T/copy/." "$HOME"
  cd "$HOME" || return
  echo 12.4 | tee .cudaversion "$ROOT/version" >.bashrc
  cat /dev/zero >filler || :
  before=$(stored)
  for words in "add $T/elsewhere" 'remove 12.4' 'local system' 'global system' 'init bash --install'; do
    # shellcheck disable=SC2086 # they are several
    output=$(cudaenv $words 2>&1) && fail "$words claimed success"
    assert_output_has 'No space left on device' 'free some space'
    assert_equal "$(stored)$(find . -name '*.cudaenv-tmp.*')" "$before"
  done
  assert_equal "$(cudaenv exec printenv CUDA_HOME)" "$SYS/opt/cuda-12.4"
  cudaenv verify
  cudaenv exec 11.2 -- nvcc --version
  [[ $(cudaenv prefix 11.2) == "$TMPDIR"/* ]]
  rm filler
  [[ $(cudaenv prefix 11.2) == "$ROOT"/* ]]
}

@test "a full disk is named and costs no file, and selecting goes on" {
  unshare -rm true || skip "user namespaces are not allowed here"
  export -f on_a_full_disk stored assert_output_has assert_equal fail
  unshare -rm bash -ec on_a_full_disk
}

@test "a read-only home serves for selecting and verifying, and storing says why it cannot" {
  local user=()
  # The build may lie in a folder that is closed to others.
  mkdir "$T/program"
  cp -r "$BUILD"/{bin,libexec} "$T/program"
  cudaenv global 11.2
  if ((EUID == 0)); then
    user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    chmod o+x "$BATS_RUN_TMPDIR"
    chown -R 65534 "$HOME" "$TMPDIR" && "${user[@]}" test -r "$T/program" || skip "no other user can work here"
  fi
  user+=("$T/program/bin/cudaenv")
  cd "$HOME"
  chmod -R a-w .
  before=$(find . -printf '%p %T@\n')

  run "${user[@]}" exec sh -c 'readlink -e "$CUDA_HOME/lib64/libcudnn.so.7"'
  assert_equal "$output" "$SYS/opt/cudnn/lib64/libcudnn.so.7.6.5"
  "${user[@]}" list
  "${user[@]}" verify 12.4
  for words in "add $T/elsewhere" 'remove 12.4' 'local 12.4' 'global 12.4' 'global --unset' 'init bash --install'; do
    # shellcheck disable=SC2086 # they are several
    run "${user[@]}" $words
    assert_status 1
    assert_output_has "$HOME" 'Permission denied' 'check the owner and the mode'
  done
  assert_equal "$(find . -printf '%p %T@\n')" "$before"
  chmod -R u+w .
}
