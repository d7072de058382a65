#!/usr/bin/env bats
# Switching between real toolkits, and building and loading through them.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/real

setup() {
  enter_sandbox
  unset CUDAENV_VERIFY
  cat >version.cu <<'END'
#include <cstdio>
#include <cuda_runtime.h>
__global__ void nothing() {}
int main() { std::printf("%d\n", CUDART_VERSION); }
END
  cat >cudnn.cu <<'END'
#include <cstdio>
#include <cudnn.h>
int main() { std::printf("%d %zu\n", CUDNN_VERSION, cudnnGetVersion()); }
END
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(p CUDA CXX)' 'find_package(CUDAToolkit REQUIRED)' \
    'add_executable(version version.cu)' 'target_link_libraries(version CUDA::cudart)' >CMakeLists.txt
}

add_real() {
  local version
  for version in "$@"; do cudaenv add "$(real_toolkit "$version")"; done
}

needs_system_cuda() {
  [[ -x /usr/local/cuda-13.0/bin/nvcc ]] || skip 'needs CUDA 13.0 in /usr/local'
}

@test "small: nvcc 12.4 and a CMake project build a program that prints 12040" {
  add_real 12.4
  run bash -ec 'eval "$(cudaenv init bash)"; cudaenv use 12.4
    nvcc version.cu -o direct; cmake -S . -B build >/dev/null; cmake --build build >/dev/null; echo $(./direct; build/version)'
  assert_status 0
  assert_output_has 'loaded: the libraries are sound' '12040 12040'
}

@test "a shell that has /usr/local/cuda on its paths switches, follows a pin, and is left as it was" {
  needs_system_cuda
  add_real 11.2 12.4
  cudaenv add /usr/local/cuda
  mkdir project && echo 12.4 >project/.cudaversion
  export PATH=/usr/local/cuda/bin:$PATH LD_LIBRARY_PATH=/usr/local/cuda/lib64
  run bash -ec 'eval "$(cudaenv init bash)"; cd .; env | sort >before
    cudaenv use 11.2
    python3 -c "import ctypes; print(\"cudnn\", ctypes.CDLL(\"libcudnn.so.8\").cudnnGetVersion())"
    command -v nvcc || echo no nvcc
    cudaenv use --unset; cd project; nvcc --version; cd ..; cd .
    env | sort | grep -v ^__CUDAENV_STATE= | diff before -; nvcc --version'
  assert_status 0
  assert_output_has 'cudnn 8100' 'no nvcc' 'release 12.4' 'release 13.0'
}

@test "real toolkits and wheels are recognised, and their cuDNNs pair rightly" {
  add_real 9.2 10.2 11.2 11.8 12.4 12.9 13
  cudaenv add "$(real_torch)"
  cudaenv add "$(real_wheels_13)"
  assert_equal "$(cudaenv list --bare | xargs)" \
    '9.2.148-conda 10.2.89-conda 11.2.2-conda 11.8.0-conda 12.4.1-conda 12.4.1-pip 12.9-conda 13.0-pip 13.2.0-conda'
  local name prompts=()
  for name in $(cudaenv list --bare); do
    prompts+=("$(CUDAENV_VERSION=$name cudaenv prompt)")
    assert_equal "$name $(cudaenv verify "$name" --json | jq -r .verdict)" "$name loaded"
  done
  assert_equal "${prompts[*]//cuda:/}" \
    '9.2 10.2+cudnn7.6 11.2+cudnn8.1 11.8+cudnn8.9 12.4+cudnn9.10 12.4+cudnn9.1 12.9+cudnn9.10 13.0+cudnn9.20 13.2+cudnn9.20'
  run cudaenv prefix 11.2 --cudnn 7.6
  assert_output_has 'is built for CUDA 10.2, not 11.2'
}

@test "nvcc links -lcudnn through a view, with header and library of one version" {
  add_real 12.9
  cudaenv add "$(real_torch)"
  build='nvcc cudnn.cu -lcudnn -o program 2>/dev/null && ./program'
  assert_equal "$(cudaenv exec 12.9 -- sh -c "$build")" '91002 91002'
  assert_equal "$(cudaenv exec 12.9 --cudnn 9.1 -- sh -c "$build")" '90100 90100'
}

@test "the same with a standard toolkit that bundles another cuDNN, and with the wheels' nvcc" {
  needs_system_cuda
  add_real 13
  cudaenv add /usr/local/cuda-13.0 --name standard
  cudaenv add "$(real_wheels_13)"
  for name in standard 13.0-pip; do
    assert_equal "$(cudaenv exec "$name" --cudnn 9.20 -- sh -c 'nvcc cudnn.cu -lcudnn -o program && ./program')" '92000 92000'
  done
}

@test "a view gives nvcc a host compiler that fits, and yields to -ccbin" {
  add_real 12.1
  local new old
  new=$(real_conda gcc-14 gxx=14) old=$(find /usr/bin -name 'g++-1[0-2]' | sort | tail -n 1)
  [[ $old ]] || skip 'needs g++ 12 or older in /usr/bin'
  unset CUDAENV_SYSROOT
  export PATH=$new/bin:$PATH
  run "$(real_toolkit 12.1)/bin/nvcc" version.cu
  assert_output_has 'unsupported GNU version'
  assert_equal "$(cudaenv exec 12.1 -- sh -c 'nvcc version.cu && ./a.out')" 12010
  run cudaenv exec 12.1 -- nvcc -ccbin "$new/bin/g++" version.cu
  assert_output_has 'unsupported GNU version'
}

@test "TensorFlow 2.13 finds its libraries under cudaenv, and not without" {
  add_real 11.8
  local python
  python=$(real_tensorflow)/bin/python
  # Without a GPU TensorFlow never tries them by itself, so its own check for them is called.
  cat >check.py <<'END'
import ctypes, os, tensorflow as tf
library = ctypes.CDLL(os.path.join(tf.sysconfig.get_lib(), "libtensorflow_framework.so.2"))
status = ctypes.c_uint64()
library._ZN3tsl8internal9DsoLoader22TryDlopenCUDALibrariesEv(ctypes.byref(status))
END
  export TF_CPP_VMODULE=dso_loader=1
  run "$python" check.py
  assert_output_has "Could not load dynamic library 'libcudart.so.11.0'" "Could not load dynamic library 'libcudnn.so.8'"
  run cudaenv exec 11.8 -- "$python" check.py
  assert_output_has 'Successfully opened dynamic library '{libcudart.so.11.0,libcublas.so.11,libcusolver.so.11,libcudnn.so.8}
}

@test "PyTorch's 12.4 wheels break under the plain export of 12.1, and import under cudaenv" {
  add_real 12.1
  local venv
  venv=$(real_torch)
  LD_LIBRARY_PATH=$(real_toolkit 12.1)/lib run "$venv/bin/python" -c 'import torch'
  assert_output_has 'undefined symbol: __nvJitLink'
  ln -s "$venv" .venv
  run bash -ec 'eval "$(cudaenv init bash)"; cudaenv use 12.1; .venv/bin/python -c "import torch; print(\"unactivated\", torch.version.cuda)"
    source .venv/bin/activate; cd .; python -c "import torch; print(\"activated\", torch.version.cuda)"; nvcc --version'
  assert_status 0
  assert_output_has 'unactivated 12.4' $'\nactivated 12.4' 'release 12.1'
}

@test "clang and clangd take the selected toolkit, while another is at /usr/local/cuda" {
  needs_system_cuda
  clang=$(command -v clang++-19) || skip 'needs clang 19'
  # Another toolkit's headers may be in the system's folders too, as Debian's are.
  ln -s /usr/local/include "$SYS/usr/local"
  cudaenv add "$(real_conda cuda-12.4-curand cuda-version=12.4 cuda-{nvcc-impl,cudart-dev,nvrtc} libcurand-dev)"
  cudaenv add "$(real_site_packages nvidia-cudnn-cu12==9.1.0.70)/nvidia/cudnn"
  echo 12.4 >.cudaversion
  view=$(cudaenv prefix)
  compile() {
    cudaenv exec -- "$clang" -v --cuda-gpu-arch=sm_80 "$1.cu" -o "$1" "-L$view/lib64" -lcudart -lcudnn
  }
  run compile version
  assert_output_has "Found CUDA installation: $view"
  compile cudnn
  assert_equal "$(cudaenv exec -- ./version) $(cudaenv exec -- ./cudnn)" '12040 90100 90100'
  echo 'static_assert(CUDART_VERSION == 12040, "");' >>version.cu
  cudaenv exec -- clangd-19 --check=version.cu

  # With a link in the place of the view's ptxas, clang passes the view over.
  ln -sf "$(real_conda cuda-12.4-curand)/bin/ptxas" "$view/bin/ptxas"
  PATH=$view/bin:$PATH run "$clang" -v
  assert_output_has 'Found CUDA installation: /usr/local/cuda'
}

@test "PyTorch in a venv that is not activated loads one cuDNN, though another is registered" {
  add_real 12.4
  cudaenv add "$(real_toolkit 12.9)"
  echo 12.4 >.cudaversion
  ln -s "$(real_torch)" venv
  # The second library is one that cuDNN opens by itself at the first convolution.
  cat >loaded.py <<'END'
import ctypes, os, torch
torch.backends.cudnn.version()
ctypes.CDLL("libcudnn.so.9").cudnnGetErrorString(0)
print(*{os.path.dirname(line.split()[-1]) for line in open("/proc/self/maps") if "/libcudnn" in line}, sep="\n")
END
  # Through a shell, since cudaenv would know a venv's program by its path.
  run cudaenv exec --libs toolkit -- sh -c 'venv/bin/python loaded.py 2>/dev/null'
  assert_output_has "$(real_toolkit 12.9)/lib"
  run cudaenv exec -- sh -c 'venv/bin/python loaded.py 2>/dev/null'
  assert_equal "$output" "$(real_torch)/lib/python3.11/site-packages/nvidia/cudnn/lib"
}

@test "the environment that Poetry makes outside the project is found" {
  add_real 12.4
  cudaenv add "$(real_toolkit 12.9)"
  echo 12.4 >.cudaversion
  printf '[project]\nname = "Demo"\nversion = "1"\n' >pyproject.toml
  poetry=$(real_venv poetry poetry)/bin/poetry
  PATH=$(real_tools)/bin:$PATH "$poetry" install --no-root
  assert_equal "$(cudaenv prompt)" cuda:12.4+cudnn9.10
  cp -as "$(real_site_packages nvidia-cudnn-cu12==9.1.0.70)"/nvidia* "$HOME"/.cache/pypoetry/virtualenvs/demo-*/lib/*/site-packages
  assert_equal "$(cudaenv prompt)" cuda:12.4
}
