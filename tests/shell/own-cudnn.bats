#!/usr/bin/env bats
# A cuDNN that nothing names stays out where the project has its own.
# shellcheck disable=SC2016 # the quoted lines are for inner shells

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  make_cudnn "$SYS/opt/cudnn" 9.10.2 12.4
  mkdir src && echo 12.4 >.cudaversion
}

# make_environment PREFIX [CUDA [FOLDER]]: an environment with cuDNN 9.1 as a wheel for that CUDA, or in that folder.
make_environment() {
  local site=lib/python3.11/site-packages
  make_cudnn "$1/${3:-$site/nvidia/cudnn}" 9.1.0 "${2:-12}.0" lib
  mkdir -p "$1/$site"
  [[ -n ${3-} ]] || mkdir "$1/$site/nvidia_cudnn_cu${2:-12}-9.1.0.70.dist-info"
  touch "$1/pyvenv.cfg"
}

# Prints any message, the prompt's text, and whether the registered cuDNN is on the loader's path.
seen() {
  cudaenv exec "$@" -- sh -c 'printf %s "$CUDAENV_PROMPT"
    IFS=:; for folder in ${LD_LIBRARY_PATH-}; do test ! -e "$folder/libcudnn.so.9.10.2" || printf " with ours"; done' 2>&1
}

assert_kept_out() {
  assert_equal "$(seen) $(cd src && seen)" 'cuda:12.4 cuda:12.4'
  assert_equal "$(cudaenv current --json | jq .cudnn)" null
  run cudaenv current
  assert_output_has "cuDNN 9.10.2 stays out, because the project has its own in $1/"
}

@test "in each place where projects keep an environment" {
  tag=$(python3 -c 'import base64, hashlib, os; print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwdb()).digest())[:8].decode())')
  poetry=$HOME/.cache/pypoetry/virtualenvs
  make_environment "$poetry/work-AAAAAAAA-py3.11"
  touch poetry.lock
  for prefix in "$PWD"/{.venv,venv,env,.pixi/envs/default,.pixi/envs/gpu} "$poetry/name-$tag-py3.11"; do
    assert_equal "$(seen)" 'cuda:12.4+cudnn9.10 with ours'
    make_environment "$prefix"
    assert_kept_out "$prefix"
    rm -r "$prefix"
  done
}

@test "whatever form the project's copy has, and whichever environment is active" {
  for form in 13 '12 lib/python3.11/site-packages/torch' '12 .'; do
    # shellcheck disable=SC2086 # they may be two
    make_environment .pixi/envs/default $form
    assert_kept_out "$PWD/.pixi/envs/default"
    VIRTUAL_ENV=$PWD/.pixi/envs/default assert_kept_out "$PWD/.pixi/envs/default"
    CONDA_PREFIX=$T/tools assert_kept_out "$PWD/.pixi/envs/default"
    rm -r .pixi
  done
}

@test "one that is named stays in, and a wheel that beats it is mentioned" {
  make_environment venv 13
  assert_equal "$(seen --cudnn 9), $(seen --libs toolkit)" 'cuda:12.4+cudnn9.10 with ours, cuda:12.4+cudnn9.10 with ours'
  rm -r venv && make_environment venv
  export VIRTUAL_ENV=$PWD/venv
  assert_equal "$(seen), $(seen --cudnn 9)" 'cuda:12.4+cudnn9.1, cuda:12.4+cudnn9.1'
  run seen --cudnn 9.10
  assert_output_has "the wheel's cuDNN 9.1.0 takes the place of cudnn 9.10; '--libs toolkit' keeps that"
  assert_equal "$(seen --cudnn 9.10 --libs toolkit)" 'cuda:12.4+cudnn9.10 with ours'
}

@test "an environment in the home folder is no project's" {
  make_environment "$HOME/venv"
  mv .cudaversion "$HOME" && cd "$HOME"
  assert_equal "$(seen)" 'cuda:12.4+cudnn9.10 with ours'
}

@test "a shell notices a new environment beside the pin, and leaves one that has no pin" {
  make_environment "$T/made" && make_environment "$T/unpinned/venv"
  run bash --norc -i <<'END'
eval "$(cudaenv init bash)"
mv "$T/made" venv
echo "made: $CUDAENV_PROMPT."
cd ../unpinned; cudaenv use 12.4
echo "inside: $CUDAENV_PROMPT."
cd ..
echo "outside: $CUDAENV_PROMPT."
END
  assert_output_has 'made: cuda:12.4.' 'inside: cuda:12.4.' 'outside: cuda:12.4+cudnn9.10.'
}
