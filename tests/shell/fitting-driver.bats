#!/usr/bin/env bats
# Which compat library each node puts on the loader's path. tests/gpu has the same on a real driver.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes
load ../support/fit

H100='NVIDIA H100 80GB HBM3'

setup() {
  enter_sandbox
  make_toolkit "$T/cuda" 13.2.51
  NEW="$T/any name" OLD=$T/older
  noted_compat "$NEW" 595.45.04 13.2 535,570,580,590,595
  noted_compat "$OLD" 590.48.01 13.1 535,550,570,575,580,590
  for folder in "$T/cuda" "$NEW" "$OLD"; do cudaenv add "$folder"; done
  echo 13.2 >.cudaversion
  echo 'int cuInit(int); int main() { return cuInit(0); }' | cc -x c - -x none "$NEW/libcuda.so.1" -o "$T/program"
  make_node "$SYS" 535.183.01 "$H100"
}

# Prints the folder from which the real loader takes libcuda, after these words.
libcuda_under() {
  "$@" ldd "$T/program" | sed -n 's|.*libcuda.so.1 => \(.*\)/libcuda.so.1 .*|\1|p'
}

@test "nodes that share a home and a pin each get their own answer" {
  make_node "$T/n535" 535.183.01 "$H100"
  make_node "$T/n550" 550.54.15 "$H100" "$H100"
  make_node "$T/n595" 595.58.03 "$H100"
  make_node "$T/n470" 470.256.02 "$H100"
  make_node "$T/desktop" 535.183.01 'NVIDIA GeForce RTX 4090'
  mkdir "$T/login"
  local node
  for _ in cold warm; do
    for node in "n535=$NEW" "n550=$OLD" n595= n470= desktop= login=; do
      export CUDAENV_SYSROOT=$T/${node%%=*}
      assert_equal "${node%%=*}=$(libcuda_under cudaenv exec)" "$node"
      assert_equal "${node%%=*}=$(cudaenv current --json | jq -r '.fit.compat // ""')" "$node"
      assert_equal "$(cudaenv prefix)" "$T/cuda"
    done
  done
}

@test "a job drops the compat library of the node that sent it, and takes its own" {
  make_node "$T/n550" 550.54.15 "$H100"
  make_node "$T/n595" 595.58.03 "$H100"
  local job
  for job in 'cudaenv exec "$@"' 'eval "$(cudaenv env)"; "$@"' 'eval "$(cudaenv init bash)"; "$@"'; do
    assert_equal "$(libcuda_under cudaenv exec env CUDAENV_SYSROOT="$T/n550" bash -c "$job" -)" "$OLD"
    assert_equal "$(libcuda_under cudaenv exec env CUDAENV_SYSROOT="$T/n595" bash -c "$job" -)" ''
  done
}

@test "a notebook kernel gets the fit of the node that starts it" {
  make_node "$T/n550" 550.54.15 "$H100"
  printf '#!/bin/sh\nldd "$T/program"\n' >"$T/python" && chmod +x "$T/python"
  local kernel
  mapfile -t kernel < <(jq -r '.argv[]' "$(cudaenv export jupyter --python "$T/python")")
  assert_equal "$(libcuda_under "${kernel[@]}")" "$NEW"
  assert_equal "$(CUDAENV_SYSROOT=$T/n550 libcuda_under "${kernel[@]}")" "$OLD"
}

@test "a driver update ends its use at the next switch, and leaving restores the shell" {
  export LD_LIBRARY_PATH=/opt/mine
  run bash -ec 'eval "$(cudaenv init bash)"; cudaenv use 13.2; echo "before $LD_LIBRARY_PATH"
    echo 595.58.03 >"$SYS/sys/module/nvidia/version"; cudaenv use 13.2; echo "after $LD_LIBRARY_PATH"
    cudaenv use system; echo "left $LD_LIBRARY_PATH."'
  assert_output_has "before $NEW:$T/cuda/lib64:/opt/mine" "after $T/cuda/lib64:/opt/mine" 'left /opt/mine.'
  assert_equal "$(grep -c "fitted: the compat library of CUDA 13.2 ($NEW)" <<<"$output")" 1
}

@test "compat off forbids it, in a pin, a variable, an option or the config" {
  assert_equal "$(CUDAENV_COMPAT=off libcuda_under cudaenv exec)" ''
  assert_equal "$(libcuda_under cudaenv exec --with compat=off --)" ''
  assert_equal "$(libcuda_under cudaenv exec --libs off --)" ''
  cudaenv local --with compat=off
  assert_equal "$(xargs <.cudaversion)" '13.2 compat off'
  assert_equal "$(libcuda_under cudaenv exec)$(libcuda_under cudaenv exec 13 --)" ''
  echo 13.2 >.cudaversion
  for value in '"off"' '"of"'; do
    echo "compat = $value" >"$ROOT/config.toml"
    assert_equal "$(libcuda_under cudaenv exec)" ''
  done
  echo 'compat = "auto"' >"$ROOT/config.toml"
  assert_equal "$(libcuda_under cudaenv exec)" "$NEW"
}

@test "a pin can name one, and a node that needs none still switches" {
  echo 'compat 13.1' >>.cudaversion
  assert_equal "$(libcuda_under cudaenv exec)" "$OLD"
  printf '13.2\ncompat 13.3\n' >.cudaversion
  make_node "$SYS" 595.58.03 "$H100"
  assert_equal "$(cudaenv exec printenv CUDAENV_PROMPT 2>&1)" cuda:13.2
}

@test "wheels that are newer than the toolkit and the driver get it too" {
  make_toolkit "$T/cuda-12.2" 12.2.140
  cudaenv add "$T/cuda-12.2"
  echo 12.2 >.cudaversion
  assert_equal "$(libcuda_under cudaenv exec)" ''
  mkdir -p .venv/lib/python3.11/site-packages/nvidia_cuda_runtime-13.0.96.dist-info
  touch .venv/pyvenv.cfg
  assert_equal "$(libcuda_under cudaenv exec)" "$NEW"
}

@test "a library that was replaced, damaged or deleted is judged as it is now" {
  rm "$NEW"/*
  noted_compat "$NEW" 610.43.02 13.3 580,595
  assert_equal "$(libcuda_under cudaenv exec)" "$OLD"
  truncate -s 4096 "$OLD/libcuda.so.590.48.01"
  assert_equal "$(libcuda_under cudaenv exec)" ''
  rm -r "$NEW" "$OLD"
  cudaenv exec true
}

@test "one line names all that is missing, with one command" {
  cudaenv remove compat-13.2-595.45.04 && cudaenv remove compat-13.1-590.48.01
  run cudaenv current
  assert_output_has "CUDA 13.2 needs a newer driver than 535.183.01; run 'cudaenv install 13.2 --with compat'"
  make_node "$SYS" 580.95.05 "$H100"
  usual_gcc 16
  run cudaenv current
  assert_output_has "only gcc 16, and the PTX of CUDA 13.2 needs a newer driver than 580.95.05; run 'cudaenv install 13.2 --with"
  assert_output_has ' --with gcc' ' --with compat'
}

@test "where none can be used the advice is an older build, unless only PTX is lost" {
  make_node "$SYS" 535.183.01 'NVIDIA GeForce RTX 4090'
  run cudaenv current
  assert_output_has 'newer driver than 535.183.01, and NVIDIA allows no compat library on the NVIDIA GeForce RTX 4090' 'older build'
  make_node "$SYS" 470.256.02 "$H100"
  run cudaenv current
  assert_output_has 'no compat library for CUDA 13.2 is known to run on driver 470' 'older build'
  make_node "$SYS" 580.95.05 'NVIDIA GeForce RTX 4090'
  run cudaenv current
  assert_equal "${#lines[@]}" 1
}

@test "the setting that keeps a needed library out is named" {
  export CUDAENV_COMPAT=off
  run cudaenv current
  assert_output_has "CUDA 13.2 needs a newer driver than 535.183.01" "run 'unset CUDAENV_COMPAT'"
  unset CUDAENV_COMPAT
  assert_equal "$(cudaenv current 2>&1 | tail -n +2)" "fitted: the compat library of CUDA 13.2 ($NEW)"
}

@test "add takes a compat folder, or the folder above it, and scan never does" {
  noted_compat "$T/environment/cuda-compat" 575.57.08 12.9 535,550
  make_toolkit "$SYS/usr/local/cuda-13.0" 13.0.96
  noted_compat "$SYS/usr/local/cuda-13.0/compat" 580.95.05 13.0 535,550
  run cudaenv scan
  assert_output_lacks 'compat'
  run cudaenv add "$T/environment"
  assert_output_has "at $T/environment/cuda-compat as compat-12.9-575.57.08"
  run cudaenv add "$SYS/usr/local/cuda-13.0/compat"
  assert_output_has 'as compat-13.0-580.95.05'
}

@test "add refuses a driver's own folder, and says how to mend one without links" {
  make_driver 535.183.01 12.2
  run cudaenv add "$DRIVER"
  assert_status 1
  assert_output_has 'holds a driver and not a compat library'
  noted_compat "$T/bare" 575.57.08 12.9 535,550
  find "$T/bare" -type l -delete
  run cudaenv add "$T/bare"
  assert_status 1
  eval "${output##*make the links with: }"
  cudaenv add "$T/bare"
}

@test "a link, a module and an image take no compat library, and say so" {
  run cudaenv link 13.2 --with compat
  assert_status 2
  assert_output_has 'cannot decide'
  run cudaenv env --format docker
  assert_output_has 'an image cannot decide'
  assert_output_lacks "$NEW"
  run cudaenv export modules modules
  assert_output_has 'a module cannot decide'
  run grep -F "$NEW" modules/cuda/13.2
  assert_status 1
}
