# cudaenv's hook for zsh. It builds a key with builtins, and runs the binary only for a new key.
# Its state is in arrays, which not even ALL_EXPORT exports. `init` has it read with zsh's own options and no aliases.

zmodload -F zsh/system b:sysread
typeset -ga __cudaenv_bin __cudaenv_with_prompt __cudaenv_key
__cudaenv_bin=('@BINARY@')
__cudaenv_with_prompt=('@WITH_PROMPT@')

# With each switch the binary says what it saw, in these and in the function __cudaenv_holds. See docs/architecture.md.
typeset -ga __cudaenv_base __cudaenv_venv __cudaenv_pin __cudaenv_text __cudaenv_due

# Evaluates what the binary printed, and notes the key that it holds for.
__cudaenv_apply() {
  eval $1 && __cudaenv_key=("@VARIABLES@")
}

# A binary that fails is left alone until the key changes again.
__cudaenv_switch() {
  local script
  [[ -o interactive && $ZSH_SUBSHELL == 0 ]] || set -- quiet
  script=$($__cudaenv_bin hook zsh $1) ||
    script='__cudaenv_holds() { : }; __cudaenv_venv=(.venv) __cudaenv_base=(${up%/}) __cudaenv_pin=() __cudaenv_text=() __cudaenv_due=()'
  __cudaenv_apply $script || :
}

# The argument is the occasion; without one it is a prompt.
__cudaenv_check() {
  local up=$PWD text=
  until [[ -e $up/.cudaversion || -e $up/.cuda-version || -d $up/$__cudaenv_venv || $up != /?* ]] { up=$up:h }
  # The buffer is to hold one byte more than the known text, and a large one would cost a mapping.
  [[ -f $__cudaenv_pin && -r $__cudaenv_pin ]] && sysread -s $(( 4 * $#__cudaenv_text[1] + 1 )) text <$__cudaenv_pin
  [[ ${up%/} == $__cudaenv_base && ${text%%$'\0'*} == $__cudaenv_text && @VARIABLES@ == $__cudaenv_key &&
    ( ! $__cudaenv_due || $1 ) ]] && __cudaenv_holds || __cudaenv_switch ${1-prompt}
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

cudaenv() {
  local script code=0
  if [[ $1 == (use|shell) ]]; then
    script=$(__CUDAENV_SHELL=zsh $__cudaenv_bin "$@") && __cudaenv_apply $script
  else
    $__cudaenv_bin "$@" || code=$?
    __cudaenv_check change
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
