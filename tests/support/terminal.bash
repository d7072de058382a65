# shellcheck shell=bash
# Real interactive shells on a real terminal, in a private tmux server.
# shellcheck disable=SC2034,SC2119,SC2120,SC2153 # the tests pass the lines and read `output`; the sandbox sets BUILD

SHELLS=${SHELLS:-bash zsh fish tcsh} # narrow it to try one shell

terminal() {
  tmux -S "$T/tmux.socket" -f /dev/null "$@" 3>&- # bats waits for whoever holds 3
}

# quoted TEXT: a word that $TEST_SHELL reads back as TEXT.
quoted() {
  local text=$1
  case $TEST_SHELL in
  fish) text=${text//\\/\\\\} && text=${text//\'/\\\'} ;;
  tcsh) text=${text//\'/\'\\\'\'} && text=${text//!/\\!} && text=${text//$'\n'/\\$'\n'} ;;
  *) text=${text//\'/\'\\\'\'} ;;
  esac
  printf "'%s'" "$text"
}

# assignment NAME VALUE: the line that exports it. VALUE is not quoted.
assignment() {
  case $TEST_SHELL in
  fish) echo "set -gx $1 $2" ;;
  tcsh) echo "setenv $1 $2" ;;
  *) echo "export $1=$2" ;;
  esac
}

# load_tool COMMAND: the start-up line that evaluates what it prints.
load_tool() {
  case $TEST_SHELL in
  fish) echo "$1 | source" ;;
  tcsh) echo "eval \"\`$1\`\"" ;;
  *) echo "eval \"\$($1)\"" ;;
  esac
}

startup_file() {
  case $TEST_SHELL in
  fish) echo "$HOME/.config/fish/config.fish" ;;
  *) echo "$HOME/.${TEST_SHELL}rc" ;;
  esac
}

# Appends lines to the start-up file, which begins with a plain prompt.
add_to_startup() {
  local file
  file=$(startup_file)
  if [[ ! -e $file ]]; then
    mkdir -p "${file%/*}" "$HOME"/{.local/share,.cache}/fish/generated_completions # or fish would read every man page
    case $TEST_SHELL in
    bash) echo "PS1='ready> '" ;;
    zsh) echo "PS1='ready> '; unsetopt prompt_sp" && echo 'skip_global_compinit=1' >"$HOME/.zshenv" ;;
    fish) echo "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; printf 'ready> '; end" ;;
    tcsh) echo "set prompt = 'ready> '" ;;
    esac >"$file"
  fi
  printf '%s\n' "$@" >>"$file"
}

add_hook() {
  add_to_startup
  cudaenv init "$TEST_SHELL" --install "$@" 2>/dev/null
}

shell_program() {
  PATH=${CUDAENV_TEST_SHELL_FOLDER:-/usr/bin}:$PATH command -v "$TEST_SHELL"
}

open_terminal() {
  SHELL=/bin/sh terminal new-session -d -x 400 -y 200 -c "$PWD" "exec $(shell_program) -i"
  wait_for_prompt
}

close_terminal() {
  [[ ! -e $T/tmux.socket ]] || terminal kill-server 2>/dev/null || :
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
  local deadline=$((SECONDS + ${PATIENCE:-30}))
  while ((SECONDS < deadline)); do
    "$@" && return
    sleep 0.02
  done
  fail "never came true: $*" "$(screen_text)"
}

screen_text() {
  terminal capture-pane -p -J -S - | sed 's/ *$//'
}

screen_has() {
  [[ $(screen_text) == *"$1"* ]]
}

at_prompt() {
  [[ $(screen_text) == *'ready>' ]]
}

wait_for_prompt() {
  eventually at_prompt
}

# enter LINE [WAITER]: types it and waits for the next prompt. `output` is what appeared meanwhile, that prompt included.
# The waiter is a function like has_more_prompts.
enter() {
  local before
  before=$(screen_text | grep -c 'ready>')
  terminal send-keys -l -- "$1"
  terminal send-keys Enter
  eventually "${2:-has_more_prompts}" "$before" || return
  output=$(screen_text | awk -v n="$before" 'seen >= n; /ready>/ { seen++ }')
}

has_more_prompts() {
  local text
  text=$(screen_text)
  [[ $text == *'ready>' ]] && (($(grep -c 'ready>' <<<"$text") > $1))
}

# Prints the terminal's environment, but for our private record and what shells keep for themselves.
terminal_environment() {
  enter "env -0 >$T/environment"
  grep -zEv '^(__CUDAENV_STATE|PWD|OLDPWD|_|SHLVL|DIRENV_[A-Z]*|VIRTUAL_ENV_PROMPT|PS1)=' "$T/environment" | sort -z | tr '\0' '\n'
}

# expect_variable NAME VALUE: "unset" stands for no value.
expect_variable() {
  local entry value=unset
  enter "env -0 >$T/environment"
  while IFS= read -r -d '' entry; do
    [[ $entry != "$1="* ]] || value=${entry#*=}
  done <"$T/environment"
  assert_equal "$1=$value" "$1=$2" || fail "$(screen_text)"
}

# in_shells "SHELL..." FUNCTION: runs it once for each, in a sandbox of its own that `prepare` has filled.
in_shells() {
  for TEST_SHELL in $1; do
    [[ " $SHELLS " == *" $TEST_SHELL "* ]] || continue
    echo "--- $TEST_SHELL"
    mkdir "$BATS_TEST_TMPDIR/$TEST_SHELL"
    enter_sandbox "$BATS_TEST_TMPDIR/$TEST_SHELL"
    prepare
    "$2"
    close_terminal
  done
}

in_every_shell() {
  in_shells "$SHELLS" "$1"
}

# Two pinned projects, a and b, on a machine whose start-up lines name a third toolkit.
make_projects() {
  local build
  for build in 11.2.152 12.4.127 13.0.48; do
    make_toolkit "$SYS/usr/local/cuda-${build%.*}" "$build"
  done
  ln -s cuda-13.0 "$SYS/usr/local/cuda"
  mkdir -p a/sub/deep b
  echo 11.2 >a/.cudaversion
  echo 12.4 >b/.cudaversion
  cudaenv scan 2>/dev/null
  PATH=$BUILD/bin:$SYS/usr/local/cuda/bin:/usr/bin:/bin
  export LD_LIBRARY_PATH=$SYS/usr/local/cuda/lib64 CUDA_ROOT=$SYS/usr/local/cuda
}
