# shellcheck shell=bash
# What the tests of install and uninstall share. Needs sandbox.bash.

load ../support/fakes
load ../support/mirror

# For setup_file: makes the mirror once, with CUDA 12.4.1 and cuDNN 9.1.0.
make_shared_mirror() {
  local -x MIRROR=$BATS_FILE_TMPDIR/mirror
  mirror_toolkit 12.4.1 12.4.127
  mirror_cudnn 9.1.0 12.4
}

# For setup: enters the sandbox, with a copy of that mirror.
enter_with_mirror() {
  enter_sandbox
  cp -r "$BATS_FILE_TMPDIR/mirror" "$T/mirror"
}

# Prints the names of the registered toolkits and cuDNNs on one line.
registered() {
  cudaenv list --json | jq -r '[.toolkits[].name, .cudnn[].name] | join(" ")'
}

# Prints every folder under the root's cuda and cudnn, hidden ones too, on one line.
installed_folders() {
  find "$ROOT"/{cuda,cudnn} -mindepth 1 -maxdepth 1 -printf '%f\n' 2>/dev/null | sort | xargs
}

# assert_refused TEXT...: the last `run` failed with those words, and left neither a toolkit nor a stage.
assert_refused() {
  assert_status 1 && assert_output_has "$@" && assert_equal "$(installed_folders)" ""
}

# Checks that CUDA 12.4.1 is there with the mirror's own bytes.
assert_whole_toolkit() {
  tar -xOJf "$(redist_folder cuda)"/libcublas/*/*12.4.127* --wildcards '*/libcublas_static.a' |
    cmp - "$ROOT/cuda/12.4.1/lib64/libcublas_static.a" &&
    [[ -x $ROOT/cuda/12.4.1/bin/nvcc && -f $ROOT/cuda/12.4.1/lib64/libcudart.so ]]
}

# edit_manifest FILTER: changes the manifest of 12.4.1 with jq.
edit_manifest() {
  local manifest edited
  manifest=$(redist_folder cuda)/redistrib_12.4.1.json
  edited=$(jq --arg platform "$PLATFORM" "$1" "$manifest") && echo "$edited" >"$manifest"
}

# wait_until COMMAND...: for at most 20 seconds.
wait_until() {
  local tries
  for ((tries = 0; tries < 400; tries++)); do
    "$@" && return
    sleep 0.05
  done
  fail "never came true: $*"
}

# as_by_release_1_0 FOLDER...: takes from installed folders what that release did not write.
as_by_release_1_0() {
  local folder receipt
  for folder; do
    rm "$folder/.cudaenv-files.json"
    receipt=$(jq '{format, source, profile}' "$folder/.cudaenv-receipt.json")
    echo "$receipt" >"$folder/.cudaenv-receipt.json"
  done
  sleep 0.02 # what is written next must be newer by the file system's clock
}

# Runs the last quoted `cudaenv install` or `cudaenv remove` of the last `run`.
run_printed_command() {
  local command words
  # shellcheck disable=SC2154 # bats sets output
  command=$(grep -oE "(run|try|with) 'cudaenv (install|remove) [^']*" <<<"$output" | tail -1 | cut -d "'" -f 2)
  read -ra words <<<"${command:?nothing to run in: $output}"
  [[ ${words[1]} != install ]] || words+=(--yes)
  run "${words[@]}"
}
