# cudaenv's hook for fish 3.5 and later. It builds a key with builtins, and runs the binary only for a new key.

set -g __cudaenv_bin '@BINARY@'
set -g __cudaenv_with_prompt '@WITH_PROMPT@'

# With each switch the binary says what it saw, in __cudaenv_base, _pin, _text, _due, _tests, _folder and _below. See
# docs/architecture.md.

# Lists the folders from below the base down to this one. It fails outside the base.
function __cudaenv_follow
    string replace -q -- $__cudaenv_base/ '' $PWD/; or return # a quick way out, for a switch
    set -l folders
    for part in (string split / -- $PWD)
        set -p folders "$folders[1]$part/"
        test $folders[1] != $__cudaenv_base/; or set -g __cudaenv_folder $PWD
    end
    test "$__cudaenv_folder" = $PWD; or return
    set -e folders[(contains -i -- $__cudaenv_base/ $folders)..]
    set -g __cudaenv_below $folders
end

# Runs the binary, evaluates what it prints, and notes the key that it holds for.
function __cudaenv_apply
    $__cudaenv_bin $argv | source
    set -l codes $pipestatus
    test $codes[1] = 0; or return $codes[1]
    set -g __cudaenv_key "$__cudaenv_text%@VARIABLES@"
    return $codes[2]
end

function __cudaenv_switch --argument-names occasion
    status is-interactive; and not status is-command-substitution; or set occasion quiet
    __cudaenv_apply hook fish $occasion; and return
    # A binary that fails is left alone until the key changes again.
    set -g __cudaenv_base $PWD
    set -g __cudaenv_folder $PWD
    set -g __cudaenv_tests 1
    set -e __cudaenv_below __cudaenv_pin __cudaenv_due
    set -g __cudaenv_key "%@VARIABLES@"
end

function __cudaenv_check --argument-names occasion
    if test "$__cudaenv_folder" = $PWD; or __cudaenv_follow
        set -l text
        test -f "$__cudaenv_pin" -a -r "$__cudaenv_pin"; and read -z -n 65537 text <$__cudaenv_pin
        test "$text%@VARIABLES@" = "$__cudaenv_key" -a "$__cudaenv_due$occasion" != 1prompt -a $__cudaenv_tests
        and not path filter -q -- '' $__cudaenv_below$__cudaenv_names
        and return 0
    end
    __cudaenv_switch $occasion
end

function __cudaenv_prompt --on-event fish_prompt
    __cudaenv_check prompt
    set -g __cudaenv_editing
    # Wrapped here, when the configuration has had its say. A venv wraps ours in turn, and keeps it under another name.
    test -n "$__cudaenv_with_prompt"; or return
    if not functions fish_prompt _old_fish_prompt __fish_prompt_orig | string match -q '*__cudaenv_inner_prompt*'
        functions -e __cudaenv_inner_prompt
        functions -c fish_prompt __cudaenv_inner_prompt
        function fish_prompt
            __cudaenv_inner_prompt | read -lz inner # first, so that it sees the last command's status
            test -n "$CUDAENV_PROMPT"; and printf '(%s) ' $CUDAENV_PROMPT
            printf %s $inner
        end
    end
end

# fish gives no order to handlers, so a check before each command sees what direnv did after ours.
function __cudaenv_preexec --on-event fish_preexec
    set -e __cudaenv_editing
    __cudaenv_check change
end

# While a line is being edited, a change of folder inside a command substitution is a completion's.
function __cudaenv_moved --on-variable PWD
    set -q __cudaenv_editing; and status is-command-substitution; or __cudaenv_check change
end

function cudaenv
    if contains -- "$argv[1]" use shell
        __CUDAENV_SHELL=fish __cudaenv_apply $argv
    else
        $__cudaenv_bin $argv
        set -l code $status
        __cudaenv_check change
        return $code
    end
end

# @COMPLETIONS@

__cudaenv_switch start
