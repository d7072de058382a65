# shellcheck shell=bash
# Completion for cudaenv. The candidates come from the binary, so they cannot drift from it.

_cudaenv() {
  local piece word=cudaenv words=()
  # bash cuts a word such as nccl=2.21 at its "=". So the pieces are joined here, and only the last is completed.
  for piece in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    if [[ $piece == = || $word == *= ]]; then word+=$piece; else words+=("$word") word=$piece; fi
  done
  words+=("$word")
  mapfile -t COMPREPLY < <(command "${__cudaenv_bin:-cudaenv}" complete -- "${words[@]:1}" 2>/dev/null)
  case ${COMPREPLY[0]-} in
  :folders) COMPREPLY=() && compopt -o dirnames ;;
  :files) COMPREPLY=() && compopt -o default ;;
  :programs) mapfile -t COMPREPLY < <(compgen -c -- "$word") ;;
  *) [[ $word != *=* || $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}") ;;
  esac
}
complete -F _cudaenv cudaenv
