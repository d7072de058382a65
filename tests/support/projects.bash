# shellcheck shell=bash
# Small projects, and Python environments with stand-ins for NVIDIA's wheels. Needs fakes.bash.

# write_uv_lock BUILD: a project that needs PyTorch, with the runtime wheel of that build, such as 12.4.127.
write_uv_lock() {
  local tag=cu${1%%.*}
  printf '[project]\nname = "app"\nversion = "0"\ndependencies = ["torch"]\n' >pyproject.toml
  cat >uv.lock <<END
version = 1

[[package]]
name = "app"
version = "0"
source = { virtual = "." }
dependencies = [{ name = "torch" }]

[[package]]
name = "nvidia-cuda-runtime-$tag"
version = "$1"

[[package]]
name = "torch"
version = "2.5.1"
dependencies = [{ name = "nvidia-cuda-runtime-$tag", marker = "sys_platform == 'linux'" }]
END
}

# make_wheels PREFIX BUILD: a virtual environment with the runtime, cuBLAS and cuDNN 9.1 of CUDA 11 or 12. Sets SITE.
make_wheels() {
  local major=${2%%.*}
  SITE=$(realpath -m "$1")/lib/python3.11/site-packages
  mkdir -p "$SITE"/nvidia_{cuda_runtime,cublas}_cu"$major-$2.dist-info" "$SITE/nvidia_cudnn_cu$major-9.1.0.70.dist-info"
  echo 'uv = 0.9.0' | sed '1i home = /usr/bin' >"$1/pyvenv.cfg"
  fake_runtime "$SITE/nvidia/cuda_runtime/lib" "$2"
  fake_headers "$SITE/nvidia/cuda_runtime/include" "$2"
  fake_library "$SITE/nvidia/cublas/lib/libcublas.so.$major" "libcublas.so.$major"
  fake_library "$SITE/nvidia/cublas/lib/libcublasLt.so.$major" "libcublasLt.so.$major"
  mkdir -p "$SITE/nvidia/cublas/include" && : >"$SITE/nvidia/cublas/include/cublas_v2.h"
  make_cudnn "$SITE/nvidia/cudnn" 9.1.0 "${2%.*}" lib
}

# Prints the pin on one line.
pin() {
  paste -sd , .cudaversion
}

# Runs the last `cudaenv sync`, `lock` or `prune` that the last `run` printed as a cure.
run_printed_cure() {
  local command words
  # shellcheck disable=SC2154 # bats sets output
  command=$(grep -oE "run(: | ')cudaenv (sync|lock|prune|add|remove|uninstall)[^']*" <<<"$output" | tail -1)
  read -ra words <<<"${command#run??}"
  [[ ${words[1]:?nothing to run in: $output} != sync ]] || words+=(--yes)
  run "${words[@]}"
}
