#!/usr/bin/env bats
# The hook beside real micromamba, Starship and zoxide, and the manual's recipes for Starship and tmux.
# shellcheck disable=SC2154,SC2317 # `enter` sets output; scenarios run by name

load ../support/sandbox
load ../support/fakes
load ../support/real
load ../support/terminal

setup() {
  TOOLS=$(real_tools) CONDA=$(real_toolkit 12.1) MAMBA=$(outside sh -c 'command -v micromamba')
}

prepare() {
  make_projects
}

teardown() {
  close_terminal
}

# recipe LANGUAGE: the code block in that language of the page on shells.
recipe() {
  awk -v start="\`\`\`$1" '/^```/ { inside = $0 == start; next } inside' "$REPO/docs/shells.md"
}

# with_tool_either_side COMMAND CHECK
with_tool_either_side() {
  local order
  for order in before after; do
    rm -f "$(startup_file)"
    [[ $order == after ]] || add_to_startup "$(load_tool "$1")"
    add_hook
    [[ $order == before ]] || add_to_startup "$(load_tool "$1")"
    open_terminal
    "$2"
    close_terminal
  done
}

@test "an activated conda environment with CUDA outranks the default, a pin outranks it, and both undo" {
  check() {
    enter "micromamba activate $CONDA"
    enter 'nvcc --version'
    assert_output_has 'release 12.1'
    enter 'cd a && nvcc'
    assert_output_has 'release 11.2'
    enter 'micromamba deactivate'
    enter 'cd .. && nvcc'
    assert_output_has 'release 12.4'
    enter 'cudaenv use system'
    enter 'printenv PATH'
    assert_output_has "$PATH"
    assert_output_lacks cuda-1
  }
  scenario() {
    cudaenv global 12.4
    export MAMBA_ROOT_PREFIX=$T/mamba MAMBA_CHANGEPS1=false
    with_tool_either_side "$MAMBA shell hook -s $TEST_SHELL" check
  }
  in_shells 'bash zsh fish' scenario
}

@test "the Starship recipe shows the selection, whichever is loaded first" {
  check() {
    enter 'cd a'
    assert_output_has 'cuda:11.2 ready>'
    enter 'cudaenv use 12.4'
    assert_output_has 'cuda:12.4 ready>'
    enter 'cudaenv use system'
    assert_output_has $'\nready>'
  }
  scenario() {
    mkdir -p "$HOME/.config"
    # shellcheck disable=SC2016 # Starship's own syntax
    { printf '%s\n' 'add_newline = false' 'format = "${env_var.CUDAENV_PROMPT}ready> "' && recipe toml; } >"$HOME/.config/starship.toml"
    with_tool_either_side "$TOOLS/bin/starship init $TEST_SHELL" check
  }
  in_shells 'bash zsh fish' scenario
}

@test "zoxide's cd still jumps, and switches" {
  local zoxide
  zoxide=$(real_conda zoxide zoxide)/bin
  check() {
    enter 'cd deep'
    enter nvcc
    assert_output_has 'release 11.2'
  }
  scenario() {
    PATH=$zoxide:$PATH
    zoxide add "$T/work/a/sub/deep"
    with_tool_either_side "zoxide init $TEST_SHELL --cmd cd" check
  }
  in_shells 'bash zsh fish' scenario
}

@test "older and newer shells pass the scenarios" {
  local release shell folder
  for release in bash=4 zsh=5.6 fish=3.5 fish=4; do
    shell=${release%=*} folder=$BATS_TEST_TMPDIR/$release
    mkdir "$folder"
    ln -s "$(real_conda "${release/=/-}" "$release")/bin/$shell" "$folder"
    SHELLS=$shell CUDAENV_TEST_SHELL_FOLDER=$folder bats "$REPO"/tests/shell/{scenario,neighbours,idle}.bats
  done
}

@test "the tmux recipe shows the pane's selection in the status line" {
  scenario() {
    recipe tmux >"$T/tmux.conf"
    add_to_startup
    open_terminal
    enter "env -u TMUX SHELL=/bin/bash tmux -S $T/inner.socket -f $T/tmux.conf new-session -d -c $T/work/a"
    terminal send-keys "env -u TMUX tmux -S $T/inner.socket attach" Enter
    eventually screen_has cuda:11.2
    tmux -S "$T/inner.socket" kill-server
  }
  in_shells bash scenario
}
