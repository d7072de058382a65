#!/usr/bin/env bats
# One bad thing costs only what depends on it, and no choice is overridden in silence.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes
load ../support/user

setup() {
  enter_sandbox
  add_toolkit
}

teardown() { leave_open_sandbox; }

add_toolkit() {
  CUDA=$SYS/usr/local/cuda-12.4 SITE=$SYS/opt/cudaenv
  make_toolkit "$CUDA" 12.4.127
}

# with_dead_mount FOLDER: runs each line of the input at once, while that folder's server never answers. What line N
# printed, and then its status, go to $T/said-N.
with_dead_mount() {
  unshare -m sh -c 'exec 9<>/dev/fuse' || skip 'needs root and /dev/fuse'
  unshare -m bash -c '
    exec 9<>/dev/fuse && mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead "$0" || exit
    while IFS= read -r line; do
      number=$((number + 1))
      { timeout -s KILL 100 bash -c "$line"; echo "status $?"; } &>"$T/said-$number" </dev/null 9<&- &
    done
    wait' "$1" 3>&-
}

# assert_said N TEXT...
assert_said() {
  output=$(<"$T/said-$1") assert_output_has "${@:2}"
}

@test "a dead mount costs only what lies there, and each wait for it ends with a message" {
  make_toolkit "$T/nfs/cuda-11.8" 11.8.89
  make_cudnn "$T/nfs/cudnn" 9.1.0 12.4
  cudaenv scan && cudaenv add "$T/nfs/cuda-11.8" && cudaenv add "$T/nfs/cudnn"
  ln -s "$T/nfs/cuda-11.8" "$SYS/usr/local/cuda"
  mkdir -p unmet "$HOME/.conda" && echo 12.9 >unmet/.cudaversion
  echo "$T/nfs/conda" >"$HOME/.conda/environments.txt"
  echo "search = [\"$T/nfs/apps\"]" >"$ROOT/config.toml"
  cudaenv env 11.8 >earlier-selection
  with_dead_mount "$T/nfs" <<'END'
cudaenv exec 12.4 --cudnn none -- nvcc
. ./earlier-selection; $BUILD/bin/cudaenv exec 12.4 --cudnn none -- nvcc
cudaenv exec 12.4 -- nvcc
cudaenv exec 11.8 -- nvcc
cudaenv exec 12.4 --cudnn 9 -- nvcc
eval "$(cudaenv init bash)"; cd unmet; echo "$CUDAENV_PROMPT"
cudaenv list
cudaenv doctor
cudaenv scan && cudaenv verify --all --cudnn none && cudaenv match && cudaenv export modules modules
CUDAENV_SITE=$T/nfs/site cudaenv exec 12.4 --cudnn none -- nvcc
CPATH=$T/nfs/include cudaenv exec 12.4 --cudnn none -- nvcc
PATH=$PATH:$T/nfs/bin cudaenv exec 12.4 --cudnn none -- nvcc
export VIRTUAL_ENV=$T/nfs/venv; eval "$(cudaenv init bash)"; cudaenv use 12.4 --cudnn none; cd .; nvcc
END
  for number in 1 2; do
    assert_equal "$(<"$T/said-$number")" $'Cuda compilation tools, release 12.4, V12.4.127\nstatus 0'
  done
  dead="$T/nfs does not answer"
  assert_said 3 "$dead, so no cuDNN is selected" 'status 0'
  assert_said 4 "waiting for $T/nfs" "but $dead" 'status 1'
  assert_said 5 "but $dead" 'status 1'
  assert_said 6 "$dead" 'cuda:12.9?'
  assert_said 7 "$dead" 12.4.1 'status 0'
  assert_said 8 "$dead" 'status 0'
  assert_said 9 "$dead" 'cuda/12.4' 'status 0'
  assert_said 10 "the site $T/nfs/site: $dead" 'status 0'
  for number in 11 12 13; do
    assert_said "$number" "$dead" 'release 12.4' 'status 0'
  done
}

@test "a wait for a lock is announced, and ends with the lock" {
  cudaenv scan
  exec 8<"$ROOT/lock" && flock 8
  cudaenv global 12.4 2>"$T/said" 8<&- 3>&- &
  until grep -q "waiting for another cudaenv to let go of $ROOT/lock" "$T/said"; do kill -0 $! && sleep 0.1; done
  cudaenv exec 12.4 -- nvcc 8<&-
  exec 8<&-
  wait $!
  assert_equal "$(cudaenv global)" 12.4
}

@test "a home without locks serves for selecting and for storing" {
  needs_strace
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  without_locks=(strace -f -o /dev/null -e trace=flock -e inject=flock:error=ENOSYS)
  "${without_locks[@]}" cudaenv exec 12.4 -- nvcc
  ln -s "$(uname -n):$(sh -c 'echo $$')" "$ROOT/lock.held" # of a process that has ended
  seq -f "$T/copy%g" 8 | xargs -n 1 cp -a "$CUDA"
  "${without_locks[@]}" cudaenv global 12.4
  seq 8 | "${without_locks[@]}" xargs -P 8 -I {} cudaenv add "$T/copy{}" --name 'copy{}'
  assert_equal "$(cudaenv list --bare | grep -c '^copy') $(cudaenv global)" '8 12.4'
  [[ ! -L $ROOT/lock.held ]]

  ln -s elsewhere:1 "$ROOT/install.lock.held"
  CUDAENV_INSTALL_TIMEOUT=1 run "${without_locks[@]}" cudaenv uninstall 12.4
  assert_output_has "still holds $ROOT/install.lock after 1 s" 'if process elsewhere:1 has ended'
  eval "${output##*run: }"
  run "${without_locks[@]}" cudaenv uninstall copy1
  assert_output_has 'is not a folder that cudaenv installed'
}

@test "a bad line of the site's settings costs only its own setting" {
  mkdir -p "$SITE" "$ROOT"
  for case in "verify = no:'verify' must be true or false" 'search = ["/a":must be a list of folders' \
    'just words:not a setting such as' "probe_seconds = 0:from 1 to 3600"; do
    printf 'libs = "off"\n%s\n' "${case%:*}" >"$SITE/config.toml"
    run cudaenv exec 12.4 -- sh -c 'echo "libraries: ${LD_LIBRARY_PATH-none}"'
    assert_status 0
    assert_output_has "warning: $SITE/config.toml:2: " "${case#*:}" 'libraries: none'
  done
  echo 'libs = off' >"$SITE/config.toml"
  run cudaenv exec 12.4 -- true
  assert_status 1
  assert_output_has "$SITE/config.toml:1: 'libs' must be \"auto\", \"toolkit\" or \"off\""
  cudaenv exec system -- true
  cudaenv exec 12.4 --libs auto -- true
  cudaenv list
  echo 'libs = "auto"' >"$ROOT/config.toml"
  cudaenv exec 12.4 -- true
}

@test "a site's damaged registry is named every time, and leaves users their own toolkits" {
  mkdir -p "$SITE" && echo 'format =' >"$SITE/registry.toml"
  for _ in 1 2 3; do
    run cudaenv exec 12.4 -- nvcc
    assert_output_has "doing without the site's toolkits: $SITE/registry.toml:1:" 'release 12.4'
  done
}

@test "a site that others cannot read is named to its owner and to them, with the cure" {
  enter_open_sandbox
  add_toolkit
  make_toolkit "$T/apps/11.8" 11.8.89
  make_cudnn "$T/apps/cudnn" 8.9.7 11.8
  cp -r "$BUILD"/{bin,libexec} "$T" && mkdir -p "$SYS/opt" "$T/modules/cuda"
  as_owner() (umask 077 && CUDAENV_ROOT=$SITE cudaenv "$@")
  for words in "add $T/apps/11.8" "add $T/apps/cudnn" 'global 11.8' "export modules $T/modules"; do
    # shellcheck disable=SC2086 # they are several
    run as_owner $words
    assert_output_has "warning: under umask 077 other users cannot read" "chmod -R go+rX $SITE"
  done
  cure=$(grep -o 'chmod .*' <<<"$output")
  for words in 'exec true' list doctor; do
    # shellcheck disable=SC2086 # they are several
    run as_user "$T/bin/cudaenv" $words
    assert_output_has "the site $SITE: it is closed to you" "chmod -R go+rX $SITE"
  done
  chmod go+rx "$SITE"
  run as_user "$T/bin/cudaenv" exec true
  assert_output_has "doing without the site's default: cannot read $SITE/version"
  eval "$cure"
  as_user test -r "$T/modules/cuda/11.8"
  assert_equal "$(as_user "$T/bin/cudaenv" exec printenv CUDAENV_PROMPT 2>&1)" cuda:11.8+cudnn8.9
}

@test "root with another user's home can select, and neither reads nor writes there" {
  ((EUID == 0)) || skip 'needs root'
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  chown 12345 "$HOME"
  assert_equal "$(cudaenv exec 12.4 -- printenv CUDAENV_PROMPT 2>&1)" cuda:12.4+cudnn9.1
  cudaenv doctor && cudaenv init bash && cudaenv list
  assert_equal "$(ls -A "$HOME")" ''
  mkdir -p "$ROOT" && echo 12.4 >"$ROOT/version" && chown -R 12345 "$HOME"
  run cudaenv current --bare
  assert_output_has "warning: $ROOT belongs to another user" system
}

@test "a job says when the use of the shell that submitted it overrides its pin" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  make_cudnn "$SYS/opt/cudnn-8" 8.9.7 12.4
  make_cudnn "$SYS/opt/cudnn-9" 9.1.0 12.4
  # job_after PIN USE
  job_after() {
    echo "$1" >.cudaversion
    run bash -c 'eval "$(cudaenv init bash)"; cudaenv use $0 2>/dev/null; SLURM_JOB_ID=1 sh -c "cudaenv exec true"' "$2"
  }
  job_after 11.8 12.4
  assert_output_has "this shell's 12.4 overrides the 11.8 of $PWD/.cudaversion; 'cudaenv use --unset' follows the pin"
  job_after $'12.4\ncudnn 8' 12.4
  assert_output_has "this shell's 12.4 overrides the cudnn 8 of"
  job_after $'12.4\ncudnn 8' '--cudnn 9'
  assert_output_has "this shell's cudnn 9 overrides the cudnn 8 of"
  job_after $'12.4\nlibs off' '--libs toolkit'
  assert_output_has "this shell's libs toolkit overrides the libs off of"
  job_after $'12\ncudnn 9' 12.4
  assert_equal "$output" ''
  assert_equal "$(cudaenv exec 11.8 -- true 2>&1)" ''
  run bash -c 'eval "$(cudaenv init bash)"; cudaenv use 11.8 2>/dev/null; cudaenv use --unset 2>/dev/null; cudaenv exec nvcc'
  assert_equal "$output" 'Cuda compilation tools, release 12.4, V12.4.127'
}

@test "a job keeps the GPU that Slurm gave it, even if the pin at submission named the same" {
  mkdir a b c
  printf '12.4\nenv CUDA_VISIBLE_DEVICES=0\n' >a/.cudaversion
  echo 12.4 >b/.cudaversion
  printf '12.4\nenv CUDA_VISIBLE_DEVICES=3\n' >c/.cudaversion
  run bash -c 'eval "$(cudaenv init bash)"; cd a
    for job in b c; do SLURM_JOB_ID=1 SLURM_JOB_GPUS=0 env -C "../$job" cudaenv exec printenv CUDA_VISIBLE_DEVICES; done'
  assert_equal "${lines[*]}" '0 0'
}

@test "local says when the cuDNN that it checked is not pinned" {
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  run cudaenv local 12.4
  assert_output_has 'cuDNN 9.1.0 goes with it on this machine, but is not pinned'
  run eval "$(grep -o 'cudaenv local .*' <<<"$output")"
  assert_output_lacks 'not pinned'
  assert_equal "$(xargs <.cudaversion)" '12.4 cudnn 9.1'
}

@test "local writes through a link only to this project's own pin" {
  mkdir -p clone/sub other
  echo 3.11.7 | tee .python-version other/.cudaversion >clone/.cudaversion
  cd clone/sub
  for target in .python-version other/.cudaversion; do
    ln -s "../../$target" .cudaversion
    run cudaenv local 12.4
    assert_status 1
    assert_output_has "is a link to $T/work/$target" "'cudaenv local --unset' removes the link"
    cudaenv local --unset
    assert_equal "$(<"$T/work/$target")" 3.11.7
  done
  ln -s ../.cudaversion .cudaversion
  cudaenv local 12.4
  assert_equal "$(<../.cudaversion)" 12.4
}

@test "a build's variable that leads to another toolkit is set aside, and one that holds a command stays" {
  make_toolkit "$T/old" 11.8.89
  export NVCC=$T/old/bin/nvcc CUDA_INC_PATH=$T/old/include LD_RUN_PATH=$T/old/lib64:/mine PYTORCH_NVCC='ccache nvcc'
  run cudaenv exec 12.4 -- sh -c 'echo "${NVCC-}${CUDA_INC_PATH-}$LD_RUN_PATH $PYTORCH_NVCC"; cudaenv exec system -- printenv NVCC'
  assert_equal "${lines[*]}" "/mine ccache nvcc $NVCC"
}

@test "exported modules follow the setting for libs" {
  mkdir -p "$ROOT" && echo 'libs = "off"' >"$ROOT/config.toml"
  cudaenv export modules modules
  output=$(<modules/cuda/12.4)
  assert_output_has CUDA_HOME
  assert_output_lacks LD_LIBRARY_PATH
}

@test "what a later release added to the registry survives a change" {
  cudaenv scan
  printf '\n[[future]]\nname = "x"\n' >>"$ROOT/registry.toml"
  make_cudnn "$SYS/opt/cudnn" 9.1.0 12.4
  cudaenv scan && cudaenv remove 12.4
  output=$(<"$ROOT/registry.toml") assert_output_has $'[[future]]\nname = \'x\'' cudnn-9.1.0 removed
  cudaenv list
}

@test "a venv that is activated again in a second project, and then left, leaves PATH as it was" {
  make_toolkit "$T/11.8" 11.8.89 && cudaenv add "$T/11.8"
  make_toolkit "$T/12.1" 12.1.105 && cudaenv add "$T/12.1"
  mkdir a b && echo 11.8 >a/.cudaversion && echo 12.1 >b/.cudaversion
  python3 -m venv --without-pip "$T/v"
  PATH=$CUDA/bin:$PATH
  run bash --norc -i <<'END'
eval "$(cudaenv init bash)"
cd a
source "$T/v/bin/activate"
cd ../b
source "$T/v/bin/activate"
deactivate
cd ..
echo "at the end: $PATH."
END
  assert_output_has 'CUDA 11.8.0 (set by' 'CUDA 12.1.1 (set by' "at the end: $PATH."
}
