#!/usr/bin/env bats
# The hook beside users' own settings and other tools' hooks.
# shellcheck disable=SC2016,SC2154,SC2317 # quoted lines are for the shell under test; `enter` sets output; scenarios run by name

load ../support/scenarios

direnv_scenario() {
  echo 'PATH_add tools' >a/.envrc
  direnv allow a
  open_terminal
  enter 'cd a'
  expect_variable PATH "$SYS/usr/local/cuda-11.2/bin:$T/work/a/tools:$BUILD/bin:/usr/bin:/bin"
  enter 'cd ../b'
  expect_variable PATH "$SYS/usr/local/cuda-12.4/bin:$BUILD/bin:/usr/bin:/bin"
  enter 'cd ../a'
  enter 'cd ..'
  expect_variable PATH "$PATH"
}

@test "direnv, loaded before us" {
  scenario() {
    add_to_startup "$(load_tool "direnv hook $TEST_SHELL")"
    add_hook
    direnv_scenario
  }
  in_every_shell scenario
}

@test "direnv, loaded after us" {
  scenario() {
    add_hook
    add_to_startup "$(load_tool "direnv hook $TEST_SHELL")"
    direnv_scenario
  }
  in_shells 'bash zsh fish' scenario
}

@test "bash: every form of PROMPT_COMMAND keeps working, and sees the last status" {
  scenario() {
    local form
    for form in "'echo saw \$?;'" "'echo saw \$? # comment'" "('echo saw \$?' 'echo second')"; do
      rm -f "$(startup_file)"
      add_to_startup "PROMPT_COMMAND=$form"
      add_hook
      open_terminal
      enter 'source ~/.bashrc; source ~/.bashrc; builtin cd a; (exit 4)'
      assert_output_has 'saw 4' 'CUDA 11.2.2'
      enter 'echo "$? $(grep -c cudaenv <<<"$(printf "%s\n" "${PROMPT_COMMAND[@]}")")"'
      assert_output_has '4 1'
      close_terminal
    done
  }
  in_shells bash scenario
}

@test "bash: an exported PROMPT_COMMAND does not trouble a shell without the hook" {
  scenario() {
    add_to_startup 'export PROMPT_COMMAND=: PS1'
    add_hook
    open_terminal
    enter 'bash --norc'
    assert_equal "$output" 'ready>'
  }
  in_shells bash scenario
}

@test "strict options, hostile aliases, traps and \$_ survive" {
  scenario() {
    add_to_startup 'trap "echo mine" INT' 'set -ua' 'set -o noclobber' 'IFS=/'
    [[ $TEST_SHELL != zsh ]] || add_to_startup 'setopt ksh_arrays sh_word_split rc_quotes no_unset warn_create_global'
    local name
    for name in read local export unset test return printf; do
      add_to_startup "alias $name='echo aliased'"
    done
    add_hook --prompt
    open_terminal
    assert_equal "$(screen_text)" 'ready>'
    enter 'cd a && nvcc; : last'
    assert_output_has 'release 11.2'
    assert_output_lacks aliased
    enter 'echo "$_"; trap; alias read; cudaenv use 12.4 && nvcc; env | grep -c "^__cudaenv"'
    assert_output_has $'last\n' 'echo mine' 'echo aliased' 'release 12.4' $'\n0\n'
  }
  in_shells 'bash zsh' scenario
}

@test "bash: the prompt trips neither set -e nor an ERR trap, and minds no readonly name or nocasematch" {
  scenario() {
    local option
    mkdir A
    echo 13.0 >A/.cudaversion
    for option in '' --prompt; do
      rm -f "$(startup_file)"
      add_to_startup 'readonly up=1 key=2 code=3 script=4' 'shopt -s nocasematch' 'IFS=_'
      add_hook ${option:+"$option"}
      open_terminal
      enter "trap 'echo trapped' ERR; set -e; false && true"
      assert_equal "$output" 'ready>'
      enter 'cd a' && enter '' && enter ''
      enter 'cd ../A && nvcc'
      assert_output_has 'release 13.0'
      close_terminal
    done
  }
  in_shells bash scenario
}

@test "the prompt's segment goes on following when the hook is loaded again without it" {
  scenario() {
    add_hook --prompt
    open_terminal
    enter 'cd a'
    enter "$(load_tool "cudaenv init $TEST_SHELL")"
    enter 'cd ../b'
    assert_output_has '(cuda:12.4) ready>'
  }
  in_every_shell scenario
}

@test "bash: the user's own cd is kept, also when it wraps ours and the hook is loaded again" {
  scenario() {
    add_to_startup 'cd() { echo first; builtin cd "$@"; }'
    add_hook
    open_terminal
    enter 'eval "earlier_$(declare -f cd)"; cd() { echo second; earlier_cd "$@"; }; eval "$(cudaenv init bash)"'
    enter 'cd a && nvcc; pushd ../b >/dev/null && nvcc; popd >/dev/null && nvcc; cd nowhere; echo status $?'
    assert_equal "$(grep -v '^cudaenv' <<<"$output" | cut -c 1-36)" "$(printf '%s\n' second first \
      'Cuda compilation tools, release '{11.2,12.4,11.2} second first 'bash: cd: nowhere: No such file or d' 'status 1' 'ready>')"
  }
  in_shells bash scenario
}

@test "a subshell switches quietly, and completion does not switch at all" {
  scenario() {
    add_hook
    add_to_startup '_wander() { cd a; echo "[${CUDAENV_PROMPT-}]" >"$T/seen"; cd ..; }'
    if [[ $TEST_SHELL == bash ]]; then
      add_to_startup 'complete -F _wander wander'
    else
      add_to_startup 'autoload -U compinit; compinit -u -D; compdef _wander wander'
    fi
    open_terminal
    enter '(cd a && nvcc)'
    assert_equal "$output" $'Cuda compilation tools, release 11.2, V11.2.152\nready>'
    terminal send-keys 'wander ' Tab
    eventually test -s "$T/seen"
    assert_equal "$(<"$T/seen")" '[]'
  }
  in_shells 'bash zsh' scenario
}

@test "tcsh: the user's precmd and cwdcmd keep running" {
  scenario() {
    add_to_startup "alias precmd 'echo \"my prompt\"'" "alias cwdcmd 'echo moved to \$cwd:t'"
    add_hook
    open_terminal
    enter 'cd a && nvcc'
    assert_output_has 'moved to a' 'release 11.2' 'my prompt'
  }
  in_shells tcsh scenario
}
