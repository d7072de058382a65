#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# Real packages are asked which tool they find, before and after doctor's fix. The driver is a stand-in.

load ../support/sandbox
load ../support/fakes
load ../support/real
load ../support/doctor

setup() {
  enter_sandbox
  unset CC CXX "${!TRITON_@}" JUPYTER_DATA_DIR JUPYTER_PATH
  export PYTHONDONTWRITEBYTECODE=1
}

activate() {
  export VIRTUAL_ENV=$1 PATH=$1/bin:$PATH
}

# new_venv REQUIREMENT...: one that the test may change.
new_venv() {
  real_uv venv --python "$(real_tools)/bin/python" "$T/venv"
  real_uv pip install --python "$T/venv" "$@"
  activate "$T/venv"
}

# For the fixes that name it.
uv() {
  real_uv "$@"
}

ask() {
  run python "$REPO/tests/support/ask_jit_package.py" "$@"
}

add_real() {
  cudaenv add "$(real_toolkit "$1")" --name "real-$1" >/dev/null 2>&1
}

follow_fix() {
  eval "$(cudaenv init bash)"
  eval "$FIX"
  examine
  assert_output_lacks '"jit-tool-'
}

# The packages see this machine's /usr/local/cuda, which the sandbox hides from doctor. A CUDA_HOME ends their search sooner.
runtime_as_cuda_home() {
  mkdir -p "$T/runtime/lib64"
  export CUDA_HOME=$T/runtime
}

@test "without a GPU, no real stack gets a warning about its tools" {
  for name in torch vllm cupy numba; do
    VIRTUAL_ENV=$(real_stack "$name") examine
    assert_equal "$(jq '[.findings[] | select(.severity != "note" and (.id | startswith("jit-")))]' <<<"$REPORT")" "[]"
  done
}

@test "Triton's ptxas rejects a GPU exactly where doctor says, and the fix cures it" {
  activate "$(real_stack torch)"
  add_real 13
  for capability in 9.0 12.1; do
    make_driver 595.45.04 13.2 "gpu=NVIDIA GPU,$capability"
    examine
    assert_output_lacks '"jit-tool-'
    ask triton "${capability/./}"
    assert_status 0
  done

  make_driver 595.45.04 13.2 "gpu=NVIDIA Thor,11.0"
  ask triton 110
  assert_status 1
  assert_output_has "'sm_110a' is not defined"
  taken=${lines[0]}
  examine
  finds jit-tool-old warning "ptxas of CUDA 12.9" "leads to $taken" TRITON_PTXAS_BLACKWELL_PATH
  follow_fix
  ask triton 110
  assert_status 0
  assert_equal "${lines[0]}" "$TRITON_PTXAS_BLACKWELL_PATH"
}

@test "FlashInfer finds no nvcc, though a wheel has one, until the fix" {
  activate "$(real_stack vllm)"
  add_real 13
  make_driver 595.45.04 13.2
  runtime_as_cuda_home
  ask flashinfer
  assert_status 1
  assert_output_has "No such file or directory: '$T/runtime/bin/nvcc'"
  examine
  finds jit-tool-missing error FlashInfer "no nvcc" "cudaenv use 13.2"
  follow_fix
  ask flashinfer
  assert_status 0
  assert_output_has "$CUDA_HOME/bin/nvcc" "release 13.2"
}

@test "Numba's own target finds no NVVM until the fix" {
  new_venv numba==0.65.0
  add_real 12.4
  make_driver 550.54.14 12.4
  runtime_as_cuda_home
  ask numba
  assert_status 1
  [[ $output == *libnvvm.so* || $output == *open_libdevice* ]] # the loader cache here may have an NVVM
  examine
  finds jit-tool-missing warning "Numba" "no NVVM" "cudaenv use 12.4"
  follow_fix
  ask numba
  assert_status 0
  assert_output_has "$CUDA_HOME/nvvm/lib64/libnvvm.so"
}

@test "numba-cuda takes the wheel's NVVM before a selection's, and doctor judges that one" {
  new_venv 'numba-cuda[cu13]==0.30.0' numba==0.65.0
  add_real 12.4
  eval "$(cudaenv env real-12.4)"
  ask numba
  assert_status 0
  taken=${output%% *}
  make_driver 580.65.06 13.0 "gpu=Tesla V100,7.0"
  examine
  finds gpu-too-old error "Numba compiles with the NVVM of CUDA 13" "leads to $taken"
}

@test "numba-cuda without NVVM's wheel works after the fix" {
  new_venv 'numba-cuda[cu13]==0.30.0' numba==0.65.0
  real_uv pip uninstall --python "$VIRTUAL_ENV" nvidia-nvvm
  add_real 13
  make_driver 595.45.04 13.2
  runtime_as_cuda_home
  ask numba
  assert_status 1
  examine
  finds jit-tool-missing error "Numba" "no NVVM" "cudaenv use 13.2"
  follow_fix
  ask numba
  assert_status 0
}

@test "with no toolkit, NVIDIA's wheel gives Triton its ptxas, and a lost ptxas is installed again" {
  new_venv triton==3.6.0
  make_driver 595.45.04 13.2 "gpu=NVIDIA Thor,11.0"
  examine
  finds jit-tool-old warning "nvidia-cuda-nvcc==13.0.*"
  follow_fix
  ask triton 110
  assert_status 0

  rm "$VIRTUAL_ENV"/lib/*/site-packages/triton/backends/nvidia/bin/ptxas
  make_driver 595.45.04 13.2
  ask triton 80
  assert_output_has "Cannot find ptxas"
  examine
  finds jit-tool-missing warning "finds no ptxas"
  follow_fix
  ask triton 80
  assert_status 0
}

@test "a real kernel loses the library that doctor says, and the kernel that replaces it has it" {
  activate "$(real_venv jupyter ipykernel jupyter_client python-dotenv)"
  SITE=$T/site
  export PYTHONPATH=$SITE
  make_tensorflow 2.10.0
  add_real 11.2
  eval "$(cudaenv init bash)"
  cudaenv use 11.2
  mkdir -p ~/.local/share/jupyter/kernels/work
  jq -n --arg python "$VIRTUAL_ENV/bin/python" --arg folder "$T" \
    '{argv: [$python, "-m", "ipykernel_launcher", "-f", "{connection_file}"], display_name: "Work", env: {LD_LIBRARY_PATH: $folder}}' \
    >~/.local/share/jupyter/kernels/work/kernel.json
  cell=(python "$REPO/tests/support/run_cell.py" work 'import ctypes; ctypes.CDLL("libcudart.so.11.0")')
  run "${cell[@]}"
  assert_status 1
  assert_output_has "libcudart.so.11.0: cannot open"
  examine
  finds library-unreachable warning "in the Jupyter kernel 'work'"
  eval "$FIX"
  examine
  assert_output_lacks "Jupyter kernel"
  "${cell[@]}"
}
