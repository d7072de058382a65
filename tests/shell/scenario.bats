#!/usr/bin/env bats
# One scenario, typed into every shell.
# shellcheck disable=SC2016,SC2154,SC2317 # quoted lines are for the shell under test; `enter` sets output; scenarios run by name

load ../support/scenarios

@test "use, cd and leaving, with the prompt" {
  scenario() {
    add_hook --prompt
    open_terminal
    local before
    before=$(terminal_environment)
    enter 'cd a/sub && nvcc'
    assert_output_has 'release 11.2' "CUDA 11.2.2 (set by $T/work/a/.cudaversion)" '(cuda:11.2) ready>'
    expect_variable LD_LIBRARY_PATH "$SYS/usr/local/cuda-11.2/lib64"
    expect_variable CUDA_ROOT unset
    enter 'cd deep'
    assert_equal "$output" '(cuda:11.2) ready>'
    enter 'cd ../../../b && nvcc'
    assert_output_has 'release 12.4'
    enter 'cudaenv use 11.2 && nvcc'
    assert_output_has 'release 11.2' "overrides the 12.4 of $T/work/b/.cudaversion"
    enter 'cudaenv use'
    assert_equal "$output" $'11.2\n(cuda:11.2) ready>'
    enter 'cudaenv shell system; cudaenv use - && nvcc'
    assert_output_has 'release 11.2'
    enter 'cudaenv use --unset; cd .. && nvcc'
    assert_output_has 'release 13.0' $'\nready>'
    assert_equal "$(terminal_environment)" "$before"
  }
  in_every_shell scenario
}

@test "a failed command changes nothing and keeps its status; pipes and help work" {
  scenario() {
    add_hook
    open_terminal
    local before code='$?'
    [[ $TEST_SHELL != @(fish|tcsh) ]] || code='$status'
    before=$(terminal_environment)
    enter "cudaenv use 9.9; echo status $code"
    assert_output_has 'installed: 13.0.0, 12.4.1, 11.2.2' 'status 1'
    enter "cudaenv use --bogus; echo status $code"
    assert_output_has 'status 2'
    enter "cudaenv exec -- sh -c 'exit 7'; echo status $code"
    assert_output_has 'status 7'
    enter "sh -c 'exit 5'"
    enter "echo status $code"
    assert_output_has 'status 5'
    enter 'cudaenv list --bare | tail -n 1; cudaenv use --help | head -n 2'
    assert_output_has '13.0.0' 'Usage: cudaenv use'
    assert_equal "$(terminal_environment)" "$before"
  }
  in_every_shell scenario
}

@test "a variable that is set for one cudaenv command leaves nothing behind" {
  scenario() {
    add_hook
    open_terminal
    local before
    before=$(terminal_environment)
    enter 'cd a'
    enter 'CUDAENV_VERSION=12.4 cudaenv exec true 2>/dev/null; nvcc'
    assert_equal "$output" $'Cuda compilation tools, release 11.2, V11.2.152\nready>'
    enter 'LD_LIBRARY_PATH=/x CUDA_HOME=/y PATH=/usr/bin cudaenv list'
    enter "$(assignment CPATH /z); cudaenv local 12.4 && nvcc"
    assert_output_has 'release 12.4'
    enter 'cd ..'
    assert_equal "$(terminal_environment | grep -v ^CPATH=)" "$before"
  }
  in_shells 'bash zsh fish' scenario
}

@test "edits made elsewhere arrive at the next prompt" {
  scenario() {
    add_hook --prompt
    open_terminal
    cudaenv global 12.4
    enter ''
    assert_output_has '(cuda:12.4) ready>'
    enter 'cd a/sub'
    echo '13.0 # changed' >a/.cudaversion
    enter ''
    assert_output_has '(cuda:13.0) ready>'
    echo 11.8 >a/sub/.cuda-version
    enter ''
    assert_output_has "CUDA 11.8 is not installed (requested by $T/work/a/sub/.cuda-version)" \
      "nvcc is $SYS/usr/local/cuda/bin/nvcc" "run 'cudaenv sync'" '(cuda:11.8?) ready>'
    enter 'cd deep'
    assert_equal "$output" '(cuda:11.8?) ready>'
    make_toolkit "$T/elsewhere" 11.8.89
    cudaenv add "$T/elsewhere"
    enter ''
    assert_output_has '(cuda:11.8) ready>'
    rm -r "$T/elsewhere"
    enter ''
    assert_output_has 'is not there on this host' '(cuda:11.8?) ready>'
  }
  in_every_shell scenario
}

@test "sourcing the start-up file again is repaired, said once, and does not double the hook" {
  scenario() {
    add_to_startup "$(assignment PATH "$SYS/usr/local/cuda/bin:$BUILD/bin:/usr/bin:/bin")"
    add_hook --prompt
    add_to_startup "$(assignment CUDA_HOME "$SYS/usr/local/cuda")"
    open_terminal
    enter 'cd a'
    enter "source $(startup_file)"
    assert_output_has 'something changed CUDA_HOME; back to CUDA 11.2.2' $'\n(cuda:11.2) ready>'
    enter 'nvcc'
    assert_equal "$output" $'Cuda compilation tools, release 11.2, V11.2.152\n(cuda:11.2) ready>'
    enter 'cd ..'
    assert_equal "$output" $'cudaenv: CUDA is left to the system\nready>'
    expect_variable CUDA_HOME "$SYS/usr/local/cuda"
    expect_variable PATH "$SYS/usr/local/cuda/bin:$BUILD/bin:/usr/bin:/bin"
  }
  in_every_shell scenario
}

@test "a nested shell, a new tmux window and a reset PATH undo what the first shell did" {
  scenario() {
    add_hook
    open_terminal
    enter 'cd a'
    enter "$TEST_SHELL -i"
    enter 'cd ..'
    expect_variable PATH "$PATH"
    enter exit
    enter "$(assignment PATH /usr/bin:/bin)"
    expect_variable PATH "$SYS/usr/local/cuda-11.2/bin:/usr/bin:/bin"
    enter "env -u TMUX SHELL=/bin/sh tmux -S $T/inner.socket -f /dev/null new-session -d -c $T/work/b 'exec $TEST_SHELL -i'"
    tmux -S "$T/inner.socket" send-keys "printenv PATH >$T/inner; exit" Enter
    eventually test -s "$T/inner"
    assert_equal "$(<"$T/inner")" "$SYS/usr/local/cuda-12.4/bin:/usr/bin:/bin"
    enter 'cd ..'
    expect_variable PATH /usr/bin:/bin
  }
  in_every_shell scenario
}

@test "a venv is activated and deactivated on either side of a pin" {
  python3 -m venv --without-pip "$BATS_TEST_TMPDIR/venv"
  scenario() {
    local activate=$BATS_TEST_TMPDIR/venv/bin/activate
    [[ $TEST_SHELL != fish ]] || activate+=.fish
    [[ $TEST_SHELL != tcsh ]] || activate+=.csh
    add_hook --prompt
    open_terminal
    enter 'cd a'
    enter "source $activate"
    enter 'cd ../b'
    enter 'cd ..'
    expect_variable PATH "$BATS_TEST_TMPDIR/venv/bin:$PATH"
    enter deactivate
    expect_variable PATH "$PATH"
    enter "source $activate"
    enter 'cd a'
    enter deactivate
    enter nvcc
    assert_equal "$output" $'Cuda compilation tools, release 11.2, V11.2.152\n(cuda:11.2) ready>'
    enter 'cd ..'
    expect_variable PATH "$PATH"
  }
  in_every_shell scenario
}

@test "odd names of projects and toolkits stay text" {
  scenario() {
    local name=$'it\'s "a" $(touch pwned) `touch pwned` é\\ !x *\nnext'
    make_toolkit "$T/$name" 11.8.89
    cudaenv add "$T/$name"
    mkdir "$name"
    echo 11.8 >"$name/.cudaversion"
    add_hook --prompt
    open_terminal
    echo "cd $(quoted "$name")" >"$T/go"
    enter "source $T/go"
    assert_output_has '*\x0anext/.cudaversion' '(cuda:11.8) ready>'
    expect_variable CUDA_HOME "$T/$name"
    enter nvcc
    assert_equal "$output" $'Cuda compilation tools, release 11.8, V11.8.89\n(cuda:11.8) ready>'
    enter 'cd ..'
    expect_variable PATH "$PATH"
    assert_equal "$(find "$T" -name pwned)" ''
  }
  in_every_shell scenario
}

@test "a hostile pin reaches neither the shell nor the terminal" {
  scenario() {
    printf '$(touch pwned)\033[31m; exit\n' >a/.cudaversion
    echo ../../sys/usr/local/cuda >b/.cudaversion
    mkdir big fifo
    truncate -s 8G big/.cudaversion
    mkfifo fifo/.cudaversion
    add_hook --prompt
    open_terminal
    enter 'cd a'
    assert_output_has '.cudaversion:1:' '\x1b[31m' '(cuda:?) ready>'
    enter 'cd ../b'
    assert_output_has 'a pin never names a path'
    enter 'cd ../big'
    assert_output_has 'larger than the limit of 64 KiB'
    enter 'cd ../fifo'
    assert_output_has 'is not a regular file'
    assert_equal "$(find "$T" -name pwned)" ''
  }
  in_every_shell scenario
}

@test "the logical folder decides, and a deleted one does no harm" {
  scenario() {
    mkdir "$T/data" a/gone
    ln -s "$T/data" a/data
    add_hook --prompt
    open_terminal
    enter 'cd a/data'
    assert_output_has '(cuda:11.2) ready>'
    enter "cd $T/work/a/gone"
    rmdir a/gone
    enter 'cudaenv current'
    assert_output_has "CUDA 11.2.2 (set by $T/work/a/.cudaversion)"
    enter "cd $T/work/b"
    assert_output_has '(cuda:12.4) ready>'
  }
  in_every_shell scenario
}

@test "a switch by cd is probed in the background, and a failure is reported once" {
  scenario() {
    unset CUDAENV_VERIFY
    truncate -s 100 "$SYS/usr/local/cuda-11.2/lib64/libcudart.so.11.2.152"
    add_hook --prompt
    open_terminal
    enter 'cd a'
    is_marked() { enter '' && screen_has '(cuda:11.2!) ready>'; }
    eventually is_marked
    enter 'cd sub'
    assert_equal "$(screen_text | grep -c 'warning.*libcudart')" 1
  }
  in_every_shell scenario
}

@test "a bad verdict that a command has just shown is not said again" {
  scenario() {
    local command
    unset CUDAENV_VERIFY
    make_driver 470.57.02 11.4
    add_hook --prompt
    open_terminal
    for command in 'global 12.4' 'local 13.0'; do
      enter "cudaenv $command"
      assert_output_has "(cuda:${command#* }!) ready>"
      assert_output_lacks warning
    done
  }
  in_every_shell scenario
}

@test "scripts that load the hook switch quietly, write nothing to stdout, and hear of an unmet pin" {
  scenario() {
    mkdir unmet
    echo 9.0 >unmet/.cudaversion
    add_hook
    { tail -n 1 "$(startup_file)" && printf '%s\n' 'cd a' nvcc 'cd ../unmet'; } >"$T/script"
    local plain=-f
    [[ $TEST_SHELL != fish ]] || plain=--no-config
    [[ $TEST_SHELL != bash ]] || plain=-eu
    assert_equal "$("$TEST_SHELL" "$plain" "$T/script" 2>"$T/errors")" 'Cuda compilation tools, release 11.2, V11.2.152'
    assert_equal "$(grep -c . "$T/errors")" 2
    grep -q 'CUDA 9.0 is not installed' "$T/errors"
  }
  in_every_shell scenario
}

@test "an open shell outlives an upgrade of the binary, and of its toolkit" {
  scenario() {
    mkdir -p "$T/prefix/bin"
    cp "$BUILD/bin/cudaenv" "$T/prefix/bin"
    ln -s "$BUILD/libexec" "$T/prefix/libexec"
    PATH=$T/prefix/bin:$PATH add_hook --prompt
    open_terminal
    enter 'cd a'
    cp "$BUILD/bin/cudaenv" "$T/prefix/bin/new"
    mv "$T/prefix/bin/new" "$T/prefix/bin/cudaenv"
    enter 'cd ../b'
    assert_output_has '(cuda:12.4) ready>'
    rm -r "$SYS/usr/local/cuda-12.4"
    make_toolkit "$SYS/usr/local/cuda-12.4" 12.6.77
    enter ''
    assert_output_has 'CUDA 12.4 is not installed' 'installed: 13.0.0, 12.6-runfile, 11.2.2' '(cuda:12.4?) ready>'
  }
  in_every_shell scenario
}

@test "completion offers commands, flags and installed versions" {
  scenario() {
    [[ $TEST_SHELL != zsh ]] || add_to_startup 'autoload -U compinit; compinit -u -D'
    add_hook
    open_terminal
    local typed expected
    for typed in 'cudaenv glo:global' 'cudaenv use --no-v:--no-verify' 'cudaenv use --libs too:toolkit' \
      'cudaenv use --with tens:tensorrt' 'cudaenv use --with nccl=no:nccl=none' 'cudaenv remove 12:12.4.1' 'cudaenv add a/su:a/sub/'; do
      expected=${typed%:*}
      terminal send-keys -l "${typed%:*}"
      terminal send-keys Tab
      eventually screen_has "${expected% *} ${typed#*:}"
      terminal send-keys C-u
    done
  }
  in_shells 'bash zsh fish' scenario
}
