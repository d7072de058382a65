#!/usr/bin/env bats
# What is selected, and what a program then gets.
# shellcheck disable=SC2016,SC2030,SC2031 # the quoted lines are for inner shells, and each test has its own variables

load ../support/sandbox
load ../support/fakes

setup() {
  enter_sandbox
  CUDA=$SYS/usr/local/cuda
  make_toolkit "$CUDA-11.2" 11.2.152
  make_toolkit "$CUDA-12.4" 12.4.127
}

# selected [ARGUMENT...]: the prompt text that a program gets.
selected() {
  cudaenv exec "$@" -- sh -c 'echo "${CUDAENV_PROMPT-system}"'
}

# make_wheels VENV MAJOR: a virtual environment with NVIDIA's runtime wheel.
make_wheels() {
  PACKAGES=$1/lib/python3.11/site-packages
  mkdir -p "$PACKAGES"/{nvidia/cuda_runtime/lib,"nvidia_cuda_runtime_cu$2-$2.4.127.dist-info"}
}

@test "a spec is a name, a prefix by whole numbers, or latest; a compiler and then the newest win" {
  make_toolkit "$CUDA-11.20" 11.20.1
  fake_runtime "$CUDA-12.9/lib64" 12.9.79
  for spec in 11.2 11.2.2 11.2.152 v11.2 cuda-11.2 cuda11.2 11-2 cu112; do assert_equal "$(selected "$spec")" cuda:11.2; done
  assert_equal "$(selected 11) $(selected 12) $(selected 12.9) $(selected latest)" 'cuda:11.20 cuda:12.4 cuda:12.9 cuda:12.4'
  cudaenv add "$CUDA-12.9" --name 12
  assert_equal "$(selected 12) $(selected system)" 'cuda:12.9 system'
}

@test "the shell outranks the pin, the pin the user, and the user the site" {
  make_toolkit "$CUDA-13.0" 13.0.48
  assert_equal "$(cudaenv current --json | jq -c 'del(.fit)')" '{"schema":1,"cuda":null,"cudnn":null,"components":[],"origin":"system"}'
  CUDAENV_ROOT=$SYS/opt/cudaenv cudaenv global 13.0
  assert_equal "$(cudaenv current)" "CUDA 13.0.0 (set by $SYS/opt/cudaenv/version)"
  cudaenv global 12
  assert_equal "$(selected) $(cudaenv global)" 'cuda:12.4 12'
  mkdir -p project/sub && cd project/sub
  echo 13.0 >../.cuda-version
  assert_equal "$(selected)" cuda:13.0
  echo 11.2 >../.cudaversion
  assert_equal "$(cudaenv version --json | jq -r '.cuda.version + " " + .origin')" "11.2.2 $T/work/project/.cudaversion"
  assert_equal "$(CUDAENV_VERSION=12.4 cudaenv current --bare)" 12.4.1
  assert_equal "$(CUDAENV_VERSION=12.4 selected 13)" cuda:13.0
}

@test "a module or conda environment with its own CUDA outranks the defaults, but not a pin" {
  cudaenv global 12.4
  mkdir -p "$T"/{with,without}/conda-meta
  fake_runtime "$T/with/lib" 11.8.89
  assert_equal "$(CONDA_PREFIX=$T/without selected) $(LOADEDMODULES=gcc/12:cudatools/1 selected)" 'cuda:12.4 cuda:12.4'
  assert_equal "$(CONDA_PREFIX=$T/with cudaenv current)" "system (set by the conda environment $T/with)"
  export LOADEDMODULES=gcc/12:CUDA/11.8.0
  assert_equal "$(selected)" system
  echo 11.2 >.cudaversion
  assert_equal "$(selected)" cuda:11.2
}

@test "an override keeps the pin's other lines, but not its cuDNN" {
  make_cudnn "$SYS/opt/cudnn" 8.1.0 11.2
  printf '%s\n' 11.2 'cudnn 8.1' 'libs off' 'preset numba-legacy' 'env CUDAARCHS=80' >.cudaversion
  run cudaenv exec 12.4 -- sh -c 'echo $CUDAENV_PROMPT $CUDAARCHS ${LD_LIBRARY_PATH-unset} $NUMBAPRO_LIBDEVICE'
  assert_equal "$output" "cuda:12.4 80 unset $CUDA-12.4/nvvm/libdevice"
}

@test "a switch sets the variables of the contract, and no others" {
  make_cudnn "$CUDA-11.2" 8.1.0 11.2
  mkdir "$CUDA-11.2/pkgconfig"
  export XLA_FLAGS=--mine
  assert_equal "$(cudaenv env 11.2 --json | jq -r '.set | del(.__CUDAENV_STATE) | to_entries[] | "\(.key)=\(.value)"' | sed "s|$CUDA-11.2|R|")" \
    "$(printf '%s\n' CUDACXX=R/bin/nvcc CUDAENV_PROMPT=cuda:11.2+cudnn8.1 CUDAENV_VERSION=11.2 \
      {CUDAToolkit_ROOT,CUDA_HOME,CUDA_PATH,CUDNN_HOME,CUDNN_PATH,CUDNN_ROOT}=R LD_LIBRARY_PATH=R/lib64 \
      LIBRARY_PATH=R/lib64/stubs "PATH=R/bin:$PATH" PKG_CONFIG_PATH=R/pkgconfig 'XLA_FLAGS=--xla_gpu_cuda_data_dir=R --mine')"
  printf '11.2\npreset compiler-paths\n' >.cudaversion
  assert_equal "$(cudaenv exec printenv CPATH LIBRARY_PATH | xargs)" "$CUDA-11.2/include $CUDA-11.2/lib64:$CUDA-11.2/lib64/stubs"
}

@test "other toolkits and cuDNNs are set aside; the driver's folders and shared ones stay" {
  fake_library "$CUDA-12.4/compat/libcuda.so.1" libcuda.so.1
  make_cudnn "$T/cudnn" 9.1.0 12.4
  fake_runtime "$T/app/lib" 12.4.127
  fake_library "$T/app/lib/libapp.so" libapp.so
  fake_runtime "$HOME/.local/lib" 12.4.127
  local stay=$CUDA-12.4/compat:$T/app/lib:$HOME/.local/lib:/usr/local/nvidia/lib64
  export LD_LIBRARY_PATH=$CUDA-12.4/lib64/:$T/cudnn/lib64:$stay:$CUDA-12.4/extras/CUPTI/lib64 CPATH=$CUDA-12.4/include
  assert_equal "$(cudaenv exec 11.2 -- sh -c 'echo $LD_LIBRARY_PATH ${CPATH-unset}')" "$CUDA-11.2/lib64:$stay unset"
  assert_equal "$(cudaenv exec 11.2 -- cudaenv exec system -- printenv LD_LIBRARY_PATH)" "$LD_LIBRARY_PATH"
}

@test "env prints code for sh, fish and csh, and undoes an earlier selection" {
  assert_equal "$(sh -c 'eval "$(cudaenv env 11.2)"; eval "$(cudaenv env 12.4)"; echo $PATH')" "$CUDA-12.4/bin:$PATH"
  assert_equal "$(fish --no-config -c 'cudaenv env 11.2 --format fish | source; echo $PATH[1]')" "$CUDA-11.2/bin"
  assert_equal "$(tcsh -fc 'eval "`cudaenv env 11.2 --format csh`"; printenv CUDA_HOME')" "$CUDA-11.2"
}

@test "exec passes the command's own words on, and replaces itself" {
  assert_equal "$(cudaenv exec echo a -- --json)" 'a -- --json'
  assert_equal "$(cudaenv exec --libs off echo -n b)" b
  assert_equal "$(sh -c 'echo $$; exec cudaenv exec 11.2 -- sh -c "echo \$\$"' | uniq | wc -l)" 1
  run cudaenv exec 11.2 nvcc
  assert_status 2
  assert_output_has 'cudaenv exec 11.2 -- COMMAND'
}

@test "cuDNN pairs: the one inside, else the newest built for that CUDA, else none" {
  make_toolkit "$CUDA-10.1" 10.1.243
  make_cudnn "$SYS/opt/cudnn-a" 8.1.0 11.2
  make_cudnn "$SYS/opt/cudnn-b" 8.9.7 11.8
  make_cudnn "$SYS/opt/cudnn-c" 9.20.0 13.0
  fake_versioned "$SYS/opt/cudnn-7.6.5-cuda10.2/lib" libcudnn.so.7 7.6.5
  fake_versioned "$SYS/opt/cudnn-mystery/lib" libcudnn.so.9 9.1.0
  assert_equal "$(selected 11.2) $(selected 12.4) $(selected 10.1)" 'cuda:11.2+cudnn8.9 cuda:12.4 cuda:10.1'
  assert_equal "$(selected 11.2 --cudnn 8.1) $(selected 11.2 --cudnn none)" 'cuda:11.2+cudnn8.1 cuda:11.2'
  assert_equal "$(selected 12.4 --cudnn 9.1)" cuda:12.4+cudnn9.1
  run selected 12.4 --cudnn 9.20
  assert_status 1
  assert_output_has 'cuDNN 9.20.0 is built for CUDA 13, not 12.4' 'cudaenv install 12.4 --cudnn 9.20'
  make_cudnn "$CUDA-11.2" 8.0.5 11.0
  assert_equal "$(selected 11.2) $(cudaenv prefix 11.2)" "cuda:11.2+cudnn8.0 $CUDA-11.2"
}

@test "a view gives one CUDA_HOME with both, hides the bundled cuDNN, follows its sources and changes neither" {
  make_cudnn "$CUDA-11.2" 8.9.7 11.8
  make_cudnn "$SYS/opt/cudnn" 8.1.0 11.2
  local before view
  before=$(find "$SYS" -printf '%p %l %s %T@\n')
  view=$(cudaenv prefix 11.2 --cudnn 8.1)
  grep -q 'CUDNN_MINOR 1' "$view/include/cudnn_version.h"
  assert_equal "$(realpath "$view"/lib64/libcudnn* | grep -vc "^$SYS/opt/cudnn/")" 0
  assert_equal "$(CUDAENV_VERSION=11.2 cudaenv which cudnn --cudnn 8.1)" "$view/lib64/libcudnn.so"
  assert_equal "$(find "$(cudaenv prefix 11.2 --cudnn none)/" -name '*cudnn*')" ''
  assert_equal "$(find "$SYS" -printf '%p %l %s %T@\n')" "$before"
  add_library "$CUDA-11.2" 11.2.152 cublas
  assert_equal "$(cudaenv prefix 11.2 --cudnn 8.1)" "$view"
  [[ -e $view/lib64/libcublas.so.11 ]]
}

@test "wheels keep working where the plain export breaks them" {
  make_wheels "$T/work/.venv" 12
  local wheel=$PACKAGES/nvidia/nvjitlink/lib
  mkdir -p "$wheel" "$PACKAGES/nvidia_nvjitlink_cu12-12.4.127.dist-info"
  echo 'int link_12_4(void) { return 0; }' | cc -shared -x c - -Wl,-soname,libnvJitLink.so.12 -o "$wheel/libnvJitLink.so.12"
  echo 'int link_12_4(void); int main(void) { return link_12_4(); }' |
    cc -x c - -x none "$wheel/libnvJitLink.so.12" "-Wl,--enable-new-dtags,-rpath,$wheel" -o framework
  fake_library "$CUDA-12.4/lib64/libnvJitLink.so.12" libnvJitLink.so.12
  export LD_LIBRARY_PATH=$CUDA-12.4/lib64
  assert_equal "$(./framework 2>&1 | grep -c 'undefined symbol: link_12_4')" 1

  run cudaenv exec 12.4 -- ./framework
  assert_status 0
  assert_equal "$output" '' # it would be in every job's log
  CUDAENV_VERSION=12.4 run cudaenv current
  assert_output_has '.venv has its own NVIDIA wheels, so no library folders are added'
  VIRTUAL_ENV=$T/work/.venv run cudaenv exec 12.4 -- sh -c './framework && echo $LD_LIBRARY_PATH'
  assert_equal "$output" "$PACKAGES/nvidia/cuda_runtime/lib:$wheel:$CUDA-12.4/lib64"
  assert_equal "$(cudaenv exec 12.4 --libs toolkit -- ./framework 2>&1 | grep -c 'undefined symbol')" 1
  assert_equal "$(cudaenv exec 11.2 -- printenv LD_LIBRARY_PATH)" "$CUDA-11.2/lib64"
}

@test "an activated wheel's cuDNN replaces ours, and its ptxas spares XLA's flag" {
  make_cudnn "$CUDA-12.4" 9.8.0 12.4
  make_wheels "$T/venv" 12
  make_cudnn "$PACKAGES/nvidia/cudnn" 9.1.0 12.4 lib
  mkdir -p "$PACKAGES"/{nvidia_cudnn_cu12-9.1.0.70.dist-info,nvidia/cuda_nvcc/{bin,nvvm/libdevice}}
  touch "$PACKAGES/nvidia/cuda_nvcc/bin/ptxas"
  VIRTUAL_ENV=$T/venv run cudaenv exec 12.4 -- sh -c 'echo "$CUDAENV_PROMPT $CUDNN_HOME ${XLA_FLAGS-none}"; ls $CUDA_HOME/lib64'
  assert_output_has "cuda:12.4+cudnn9.1 $PACKAGES/nvidia/cudnn none"
  assert_output_lacks libcudnn
  mkdir "$T/venv/bin" && touch "$T/venv/pyvenv.cfg" && ln -s /usr/bin/env "$T/venv/bin/python3"
  PATH=$T/venv/bin:$PATH CUDAENV_VERSION=12.4 run cudaenv current
  assert_output_has 'with their cuDNN 9.1.0'
  run cudaenv exec 12.4 -- ../venv/bin/python3
  assert_output_has "CUDNN_HOME=$PACKAGES/nvidia/cudnn"
  assert_output_lacks VIRTUAL_ENV
  UV_PROJECT_ENVIRONMENT=$T/venv CUDAENV_VERSION=12.4 run cudaenv current
  assert_output_has 'no library folders are added'
}

@test "use warns of a stale CMake cache, of PyTorch's CUDA, and of a stray nvcc" {
  mkdir -p build "$T/venv/lib/python3.11/site-packages/torch"
  echo "CMAKE_CUDA_COMPILER:FILEPATH=$CUDA-11.2/bin/nvcc" >build/CMakeCache.txt
  printf "debug = False\ncuda: Optional[str] = '11.7'\n" >"$T/venv/lib/python3.11/site-packages/torch/version.py"
  export VIRTUAL_ENV=$T/venv
  run bash -c 'eval "$(cudaenv init bash)"; cudaenv use 11.2'
  assert_output_lacks warning
  run bash -c 'eval "$(cudaenv init bash)"; cudaenv use 12.4'
  assert_output_has "build/CMakeCache.txt still names $CUDA-11.2/bin/nvcc" 'was built for CUDA 11.7'
  fake_runtime "$CUDA-10.2/lib64" 10.2.89
  fake_nvcc "$HOME/.local/bin" 11.5.119
  PATH=$PATH:$HOME/.local/bin run bash -c 'eval "$(cudaenv init bash)"; cudaenv use 10.2'
  assert_output_has "nvcc is another toolkit's: $HOME/.local/bin/nvcc"
}

@test "use without the hook exits 1 and prints the line to add" {
  run cudaenv use 11.2
  assert_status 1
  assert_output_has "$HOME/.bashrc" "init bash)\""
}

@test "exec, env and current fail on an unmet pin, and the prompt marks it" {
  printf '11.2\ncudnn 7\n' >.cudaversion
  for command in 'exec true' env current; do
    # shellcheck disable=SC2086 # the command's words
    run cudaenv $command
    assert_status 1
    assert_output_has "cuDNN 7 is not installed (requested by $T/work/.cudaversion)"
  done
  assert_equal "$(cudaenv prompt)" 'cuda:11.2+cudnn7?'
}

@test "local writes major.minor unless more was typed, never a name, and keeps the other lines" {
  make_cudnn "$SYS/opt/cudnn" 8.1.0 11.2
  cudaenv scan
  cudaenv add "$CUDA-11.2" --name mine
  for typed in mine:11.2 latest:12.4 cu112:11.2 12:12.4 11.2.2:11.2.2 system:system; do
    cudaenv local "${typed%:*}"
    assert_equal "$(<.cudaversion)" "${typed#*:}"
  done
  printf '# ours\ncuda = 12.4 # new\npreset tensorflow-tuned\n' >.cudaversion
  cudaenv local 11 --cudnn cudnn-8.1.0-cuda11
  assert_equal "$(<.cudaversion)" $'# ours\ncuda = 11.2 # new\npreset tensorflow-tuned\ncudnn 8.1'
  assert_equal "$(cudaenv local)" $'11.2\ncudnn 8.1'
  cudaenv local --unset
  [[ ! -e .cudaversion ]]
}

@test "local changes nothing if the pin would be unmet, or if its name leads to another file" {
  printf '11.2\ncudnn 8.1\n' >.cudaversion
  run cudaenv local 12.4
  assert_status 1
  assert_equal "$(<.cudaversion)" $'11.2\ncudnn 8.1'
  echo 'alias ll="ls -l"' >"$HOME/.bashrc"
  ln -sf "$HOME/.bashrc" .cudaversion
  run cudaenv local 12.4
  assert_status 1
  assert_equal "$(<"$HOME/.bashrc")" 'alias ll="ls -l"'
}

@test "a component's version in the toolkit's place selects no toolkit" {
  run cudaenv exec cudnn-12 -- true
  assert_status 1
  assert_output_has cudnn-12
}
