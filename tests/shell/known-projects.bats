#!/usr/bin/env bats
# Which commands record a project, and what that costs a switch.

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
}

# Prints the folder and the pin of each record.
records() {
  cat "$ROOT"/projects/* 2>/dev/null | sed -E '/^(format|host|inode) /d; s/^path //' | xargs
}

@test "each command that follows or writes a pin records its folder" {
  mkdir below
  for command in 'hook bash change' 'exec true' env 'exec 11.8 -- true' install 'install 11.8'; do
    echo 12.4 >.cudaversion
    rm -rf "$ROOT/projects"
    # shellcheck disable=SC2086 # several words
    (cd below && cudaenv $command)
    assert_equal "$command: $(records)" "$command: $PWD 12.4"
  done
  cudaenv local 11.8
  assert_equal "$(records)" "$PWD 11.8"
  rm -r "$ROOT/projects" .cudaversion
  cudaenv match torch==2.5.1 --pin
  assert_equal "$(records)" "$PWD $(xargs <.cudaversion)"
}

@test "an unmet pin and an overridden one are recorded as they are written, and a broken one changes nothing" {
  echo 13.0 >.cuda-version
  cudaenv hook bash change
  assert_equal "$(records)" "$PWD 13.0"
  echo 12.4 >.cuda-version
  CUDAENV_VERSION=11.8 cudaenv hook bash change
  assert_equal "$(records)" "$PWD 12.4"
  echo '<<<<<<< HEAD' >.cuda-version
  cudaenv hook bash change
  CUDAENV_VERSION=11.8 cudaenv exec true
  assert_equal "$(records)" "$PWD 12.4"
}

@test "a default is no project, questions record none, and local --unset forgets one" {
  cudaenv global 12.4
  cudaenv exec true
  echo 12.4 >.cudaversion
  cudaenv current
  cudaenv install --dry-run
  assert_equal "$(records)" ''
  cudaenv exec true
  assert_equal "$(records)" "$PWD 12.4"
  cudaenv local --unset
  assert_equal "$(records)" ''
}

@test "a switch into a known project looks at one file of the records" {
  needs_strace
  echo 12.4 >.cudaversion
  cudaenv hook bash change
  strace -o "$T/calls" cudaenv hook bash change
  run grep -F "$ROOT/projects" "$T/calls"
  [[ ${#lines[@]} == 1 && $output == *access*'= 0' ]]
}

@test "a root that cannot take the record stops no switch, and nothing is said" {
  cudaenv scan
  touch "$ROOT/projects"
  echo 12.4 >.cudaversion
  run cudaenv exec printenv CUDAENV_PROMPT
  assert_equal "$output" cuda:12.4
}
