# shellcheck shell=bash
# What the GPU tier starts from. It needs sandbox.bash and real.bash.

# Prints the path of an archive with the folders cuda-10.2, cuda-11.2 and cuda-12.4. It is made once.
# They are cut down to their runtime and NVRTC, so that they can be carried to another machine.
packed_toolkits() {
  local archive=$TEST_CACHE/gpu-toolkits.tar.xz version
  if [[ ! -e $archive ]]; then
    for version in 10.2 11.2 12.4; do
      real_toolkit "$version" >/dev/null || return
    done
    (cd "$TEST_CACHE" &&
      find cuda-10.2 cuda-11.2 cuda-12.4 \( -name 'libcudart.so*' -o -name 'libnvrtc*.so*' -o \
        -name 'cudatoolkit-*.json' -o -name 'cuda-version-*.json' -o -name 'cuda-cudart-1*.json' \) \
        -not -path '*/stubs/*' | sort | tar -cJf "$archive.new" -T -) || return
    mv "$archive.new" "$archive"
  fi
  echo "$archive"
}

# As enter_sandbox, but with this machine's own driver and system folders, and with verification on. Sets
#   SYSTEM_CUDA  the machine's toolkit (CUDAENV_TEST_CUDA, or /usr/local/cuda), which is registered as "machine"
#   PYTHON       a Python with PyTorch (CUDAENV_TEST_PYTHON, or python3); empty if there is none
#   WHEELS       that Python's folder of NVIDIA wheels
enter_gpu_sandbox() {
  local libraries=${LD_LIBRARY_PATH-} visible=${CUDA_VISIBLE_DEVICES-all}
  PYTHON=$(PATH=$OUTER_PATH command -v "${CUDAENV_TEST_PYTHON:-python3}") || true
  WHEELS=$("$PYTHON" -c 'from importlib.util import find_spec
print(find_spec("torch").origin.rsplit("/", 2)[0] + "/nvidia")' 2>/dev/null) || PYTHON=
  SYSTEM_CUDA=$(realpath "${CUDAENV_TEST_CUDA:-/usr/local/cuda}")
  export PYTHON WHEELS SYSTEM_CUDA
  enter_sandbox "$@"
  unset CUDAENV_SYSROOT CUDAENV_VERIFY
  export CUDAENV_SITE=$T/site
  # A container may find its driver this way only, and a scheduler may have given us just some GPUs.
  [[ -z $libraries ]] || export LD_LIBRARY_PATH=$libraries
  [[ $visible == all ]] || export CUDA_VISIBLE_DEVICES=$visible
  cudaenv add "$SYSTEM_CUDA" --name machine >/dev/null 2>&1
  cudaenv scan >/dev/null 2>&1
}

# older_toolkit VERSION: prints the folder of a packed toolkit. They are unpacked once a run.
older_toolkit() {
  local folder=$BATS_RUN_TMPDIR/toolkits
  if [[ ! -d $folder ]]; then
    mkdir "$folder" && tar -xf "$(packed_toolkits)" -C "$folder" || return
  fi
  echo "$folder/cuda-$1"
}

# Skips the test unless there is a PyTorch whose wheels hold a cuDNN.
need_wheels() {
  [[ -n $PYTHON && -d $WHEELS/cudnn/lib ]] || skip "there is no PyTorch with NVIDIA wheels"
}

# answer EXPRESSION: a Python expression over `it`, the JSON on stdin. A GPU machine may lack jq.
answer() {
  python3 -c "import json, sys; it = json.load(sys.stdin); print($1)"
}

# Prints the path of an archive with the folders cuda-13 (the runtime of 13.2), compat-595 (that CUDA's libcuda and PTX
# compiler) and compat-575 (12.9's libcuda). It is made once.
packed_compat() {
  local archive=$TEST_CACHE/gpu-compat.tar.xz
  if [[ ! -e $archive ]]; then
    real_toolkit 13 >/dev/null &&
      real_conda compat-595 --no-deps cuda-compat-impl=595.45.04 >/dev/null &&
      real_conda compat-575 --no-deps cuda-compat-impl=575.57.08 >/dev/null || return
    (cd "$TEST_CACHE" && {
      find cuda-13 \( -name 'libcudart.so*' -o -name 'cuda-version-*.json' -o -name 'cuda-cudart-1*.json' \) | sort
      printf '%s\n' compat-{595,575}/cuda-compat/libcuda.so* compat-595/cuda-compat/libnvidia-ptxjitcompiler.so*
    } | tar -cJf "$archive.new" -T -) || return
    mv "$archive.new" "$archive"
  fi
  echo "$archive"
}

# unpack_compat FOLDER: unpacks that archive there, unless it has been. Sets NEW_CUDA, NEW_COMPAT and OLD_COMPAT.
unpack_compat() {
  if [[ ! -d $1 ]]; then
    mkdir "$1" && tar -xf "$(packed_compat)" -C "$1" || return
  fi
  export NEW_CUDA=$1/cuda-13 NEW_COMPAT=$1/compat-595/cuda-compat OLD_COMPAT=$1/compat-575/cuda-compat
}

# with_first FOLDER COMMAND...: runs it with that folder first on the loader's path, without cudaenv's help.
with_first() {
  LD_LIBRARY_PATH=$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "${@:2}"
}
