#!/usr/bin/env bats
# From a clone to an extension, as a new user without root. The machine's own CUDA is hidden.
# shellcheck disable=SC2016 # the quoted lines are for inner shells

load ../support/sandbox
load ../support/real
load ../support/user
load ../support/extension

setup() {
  unshare -m true || skip 'needs mount namespaces'
  local tools
  tools=$(real_wheel_tools)
  enter_open_sandbox
  mkdir "$T/tools"
  cp -r "$BUILD"/{bin,libexec} "$T/tools"
  cp "$tools/uv" "$(PATH=$OUTER_PATH command -v micromamba)" "$T/tools/bin"
  unset CUDAENV_SYSROOT CUDAENV_VERIFY PIP_FIND_LINKS
  export PATH=$T/tools/bin:/usr/bin:/bin TORCH_CUDA_ARCH_LIST=8.0 NOBODY
  export -f as_user write_extension_project
}

teardown() {
  leave_open_sandbox
}

# in_hooked_shell SCRIPT: runs it as that user, without /usr/local.
in_hooked_shell() {
  unshare -m bash -ec 'mount -t tmpfs none /usr/local; as_user bash -ec "eval \"\$(cudaenv init bash)\"; $1"' - "$1"
}

# publish TORCH: a repository with the project and its uv.lock, and no pin.
publish() {
  in_hooked_shell "git init -q origin; cd origin; write_extension_project $1; uv lock -q
    git add .; git -c user.name=test -c user.email=test@localhost commit -qm project"
}

BUILD_AND_IMPORT='uv run python setup.py -q build_ext --inplace; uv run python check.py'

# from_clone_to_import CUDA
from_clone_to_import() {
  run in_hooked_shell "git clone -q origin app; cd app; uv sync -q; $BUILD_AND_IMPORT"
  assert_output_has 'CUDA_HOME environment variable is not set'
  run in_hooked_shell "cd app; cudaenv sync --yes --json >../sync.json; $BUILD_AND_IMPORT"
  assert_status 0
  assert_output_has "cuBLAS ${1%.*}" '(wheels)'
  assert_equal "$(jq -c '[.pin, .verdict, [.downloads[].kind], ([.downloads[].bytes] | add < 150e6)]' sync.json)" \
    "[\"$1\\ncudnn none\\n\",\"loaded\",[\"cuda\"],true]"
  # uv leaves the environment trusted.
  in_hooked_shell 'cd app; uv sync -q; cudaenv sync; cudaenv doctor'
}

# Prints a checksum of each installed file of a root, with that root's path taken out.
installed_files() {
  (cd "$1" && find cuda -type l -printf '%p %l\n' -o -type f -not -path '*/conda-meta/*' -not -name '.cudaenv-*' \
    -exec sha256sum {} + | sort)
}

@test "a CUDA 12 PyTorch, and a second user who gets the same files from the lock" {
  publish 2.5.1
  from_clone_to_import 12.4
  in_hooked_shell 'cd app; cudaenv lock'
  run grep -E "https?:|$T" app/.cudaversion.lock
  assert_status 1
  in_hooked_shell 'mkdir ~/second; export HOME=~/second; cd app; cudaenv sync --locked --yes; cudaenv exec -- nvcc --version'
  assert_equal "$(installed_files "$HOME/second/.local/share/cudaenv")" "$(installed_files "$ROOT")"
}

@test "a CUDA 13 PyTorch" {
  publish 2.11.0
  from_clone_to_import 13.0
}

@test "a lock from pip's wheels is followed, although the index has a later update" {
  in_hooked_shell 'mkdir -p ~/.local/share/cudaenv; echo "source = [\"pip\"]" >~/.local/share/cudaenv/config.toml
    cudaenv install 13.0.1 --profile minimal --yes; echo 13.0 >.cudaversion; cudaenv lock'
  CUDAENV_ROOT=$HOME/second in_hooked_shell 'cudaenv sync --locked --yes'
  assert_equal "$(installed_files "$HOME/second")" "$(installed_files "$ROOT")"
  in_hooked_shell 'cudaenv lock --upgrade'
  [[ $(<.cudaversion) > 13.0.1 ]]
}
