# shellcheck shell=bash
# Nodes with old drivers, and compat libraries that run on them. Needs fakes.bash and fit.bash.

# node DRIVER CUDA [MODEL,CAPABILITY]: a driver whose files name its GPU, an A100 by default. Sets GPU.
node() {
  GPU=${3:-NVIDIA A100-SXM4-40GB,8.0}
  make_driver "$1" "$2" "gpu=$GPU"
  make_node "$SYS" "$1" "${GPU%,*}"
}

# working_compat FOLDER CUDA [SETTING...]: the library of 12.9, 13.0, 13.1 or 13.2, which drives the node's GPU.
working_compat() {
  local -A releases=([12.9]=575.57.08 [13.0]=580.95.05 [13.1]=590.48.01 [13.2]=595.45.04)
  local branches
  branches=$(awk -v cuda="$2" '$1 "" == cuda "" { print $3 }' "$REPO/data/compat.tsv")
  noted_compat "$1" "${releases[$2]}" "$2" "$branches"
  tell_fake "$1/libcuda.so.1" "${@:3}" "cuda=$2" "gpu=$GPU"
}

# add_compat CUDA [SETTING...]: registers one as for-CUDA, in a folder whose name tells nothing. Sets COMPAT to that.
add_compat() {
  COMPAT=$T/lifts-$1
  working_compat "$COMPAT" "$@"
  cudaenv add "$COMPAT" --name "for-$1" 2>"$T/add.log" || fail "$(<"$T/add.log")"
}
