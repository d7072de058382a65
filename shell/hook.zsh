# cudaenv's hook for zsh. It looks for a change with builtins, and runs the binary only after one.
# Its state is in arrays, which not even ALL_EXPORT exports. `init` has it read with zsh's own options and no aliases.
# docs/architecture.md describes the protocol.

zmodload -F zsh/system b:sysread
typeset -ga __cudaenv_bin __cudaenv_with_prompt __cudaenv_key __cudaenv_walked __cudaenv_unrolled
__cudaenv_bin=('@BINARY@')
__cudaenv_with_prompt=(${__cudaenv_with_prompt:-'@WITH_PROMPT@'}) # a segment from an earlier load must not freeze

# The binary sets these, and defines __cudaenv_holds.
typeset -ga __cudaenv_base __cudaenv_venv __cudaenv_pin __cudaenv_text __cudaenv_due

# Evaluates what the binary printed, and notes the key that it holds for.
__cudaenv_apply() {
  eval $1 && __cudaenv_key=("@VARIABLES@") __cudaenv_walked=(-) __cudaenv_unrolled=(-)
}

# A binary that fails is taken to have seen nothing, and is left alone until a variable or the folder changes.
__cudaenv_switch() {
  local script
  [[ -o interactive && $ZSH_SUBSHELL == 0 ]] || set -- quiet
  script=$($__cudaenv_bin hook zsh $1) && __cudaenv_apply $script && return
  __cudaenv_base=(${PWD%/}) __cudaenv_venv=(.venv) __cudaenv_pin=() __cudaenv_text=() __cudaenv_due=()
  __cudaenv_apply '__cudaenv_holds() { : }'
}

# Whether this folder is within the base, with no pin or virtual environment on the way up to it, and all else holds.
__cudaenv_walk() {
  local up=${PWD%/}
  [[ $PWD/ == $__cudaenv_base/* ]] || return
  until [[ -e $up/.cudaversion || -e $up/.cuda-version || -d $up/$__cudaenv_venv || ! $up ]] { up=${up%/*} }
  [[ $#up -le $#__cudaenv_base[1] ]] && __cudaenv_holds || return
  [[ $PWD != $__cudaenv_walked ]] || __cudaenv_unroll
  __cudaenv_walked=($PWD)
}

# For a folder that the shell stays in, writes the walk out as one test of short paths, which takes half the time.
__cudaenv_unroll() {
  local up=${PWD%/} dots=./ tests='. -ef $PWD'
  until [[ $up == $__cudaenv_base || ! $up ]]; do
    [[ ! -L $up ]] || return 0 # ".." would lead elsewhere
    tests+=" && ! ( -e $dots.cudaversion || -e $dots.cuda-version || -d $dots\$__cudaenv_venv )"
    up=${up%/*} dots=${dots#./}../
  done
  eval "__cudaenv_clear() { [[ $tests ]] && $functions[__cudaenv_holds] }"
  __cudaenv_unrolled=($PWD)
}

# The argument is the occasion; without one it is a prompt.
__cudaenv_check() {
  local text=
  # The buffer is to hold one byte more than the known text, and a large one would cost a mapping.
  [[ -f $__cudaenv_pin && -r $__cudaenv_pin ]] && sysread -s $(( 4 * $#__cudaenv_text[1] + 1 )) text <$__cudaenv_pin
  [[ ( $text == $__cudaenv_text || $text == $__cudaenv_text$'\0'* ) && @VARIABLES@ == $__cudaenv_key &&
    ( ! $__cudaenv_due || $1 ) ]] && { [[ $PWD == $__cudaenv_unrolled ]] && __cudaenv_clear || __cudaenv_walk } ||
    __cudaenv_switch ${1-prompt}
  # The segment is shown through psvar, which needs no PROMPT_SUBST and comes and goes by itself.
  if [[ $__cudaenv_with_prompt && ! $1 ]]; then
    psvar[91]=$CUDAENV_PROMPT
    [[ $PS1 == *%91v* ]] || PS1='%91(V.(%91v%) .)'$PS1
  fi
}

# A prompt checked the old folder and those above it a moment ago, and will again. So a step to one of them, or to a
# child of one, needs a look at the new folder alone.
__cudaenv_moved() {
  if [[ $PWD/ != $__cudaenv_base/* ]]; then
    (( $+compstate )) || __cudaenv_switch change
  elif [[ ! -o interactive || $ZSH_SUBSHELL != 0 || $OLDPWD == $PWD || $OLDPWD/ != ${PWD%/*}/* ||
    -e .cudaversion || -e .cuda-version || -d ./$__cudaenv_venv ]]; then
    (( $+compstate )) || __cudaenv_check change
  fi
}

# A variable that differs here may be set for this one command, and a switch would make it last. So then only the
# commands that choose a toolkit take effect before the prompt.
cudaenv() {
  local script code=0
  if [[ $1 == (use|shell) ]]; then
    script=$(__CUDAENV_SHELL=zsh $__cudaenv_bin "$@") && __cudaenv_apply $script
  else
    $__cudaenv_bin "$@" || code=$?
    [[ $1 == (local|global) || @VARIABLES@ == $__cudaenv_key ]] || return $code
    if [[ $1 == (local|global|verify) ]]; then __cudaenv_check checked; else __cudaenv_check change; fi
    return $code
  fi
}

# Last, so that it sees what direnv and others did.
precmd_functions=(${precmd_functions:#__cudaenv_check} __cudaenv_check)
chpwd_functions=(${chpwd_functions:#__cudaenv_moved} __cudaenv_moved)

_cudaenv() {
  setopt local_options $_comp_options # the completion system needs its own options, not ours
# @COMPLETIONS@
}
(( ! $+functions[compdef] )) || compdef _cudaenv cudaenv

__cudaenv_switch start
