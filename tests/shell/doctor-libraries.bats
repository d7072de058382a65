#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # start-up lines are quoted text, and each test has its own environment
# doctor on libraries: sonames that do not resolve, wrong copies, and damage by hand.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  L=$SYS/usr/local
}

@test "an ONNX Runtime provider needs libcublasLt.so.11 under CUDA 12" {
  full_toolkit "$L/cuda-12.4" 12.4.127
  on_path "$L/cuda-12.4"
  make_venv
  package onnxruntime_gpu-1.16.3
  library "$SITE/onnxruntime/capi/libonnxruntime_providers_cuda.so" '' "$(needing libcublasLt.so.11)"
  examine
  finds library-missing error "ONNX Runtime 1.16.3 -> libonnxruntime_providers_cuda.so -> libcublasLt.so.11: not installed" \
    "sees libcublasLt.so.12" "fix: cudaenv install 11.8 && cudaenv use 11.8"
  full_toolkit "$L/cuda-11.8" 11.8.89
  examine
  finds library-unreachable error "in the toolkit 11.8" "fix: cudaenv use 11.8"
  fix_cures
}

@test "TensorFlow 2.4 needs libcusolver.so.10, which only 11.0 has among the 11s" {
  full_toolkit "$L/cuda-11.2" 11.2.152
  make_cudnn "$L/cuda-11.2" 8.1.0 11.2
  on_path "$L/cuda-11.2"
  make_venv
  make_tensorflow 2.4.0 "build_info = {'cuda_version': '11.0', 'cudnn_version': '8', 'is_cuda_build': True}"
  examine
  finds library-missing error "TensorFlow 2.4.0 cannot load libcusolver.so.10"$'\n' "fix: cudaenv install 11.0"
  rm "$L/cuda-11.2/lib64/libcufft.so"*
  examine
  finds library-missing error "-> libcufft.so.10: not installed" $'\n... -> libcusolver.so.10: not installed'
}

@test "TensorFlow 2.2 needs libcudnn.so.7, and 8 is installed" {
  full_toolkit "$L/cuda-10.1" 10.1.243
  make_cudnn "$L/cuda-10.1" 8.0.5 10.1
  on_path "$L/cuda-10.1"
  make_venv
  make_tensorflow 2.2.0 $'is_cuda_build = True\ncuda_version_number = \'10.1\'\ncudnn_version_number = \'7\''
  examine --python "$VIRTUAL_ENV/bin/python"
  finds library-missing error "libcudnn.so.7: not installed" "sees libcudnn.so.8" "cudaenv install 10.1 --cudnn 7.6"
}

@test "CUPTI lies outside lib64" {
  full_toolkit "$L/cuda-11.0" 11.0.221
  make_cudnn "$L/cuda-11.0" 8.0.5 11.0
  on_path "$L/cuda-11.0"
  make_venv
  make_tensorflow 2.4.0
  examine
  finds library-unreachable warning "libcupti.so.11.0, which its profiler needs" extras/CUPTI/lib64
  fix_cures
}

@test "a chain is followed to its end, whatever the names" {
  library "$T/lib/libmiddle.so.1" '' "$(needing libz.so.99)"
  program app "$T/lib/libmiddle.so.1" "-Wl,-rpath,$T/lib"
  examine ./app
  finds library-missing error "app -> libmiddle.so.1 -> libz.so.99: not installed"
}

@test "a RUNPATH is not handed down, and an RPATH is" {
  fake_library "$T/lib/libnppc.so.12" libnppc.so.12
  library "$T/lib/libmiddle.so" '' "$T/lib/libnppc.so.12"
  program old "$T/lib/libmiddle.so" '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib'
  examine ./old
  is_healthy
  program new "$T/lib/libmiddle.so" '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib'
  examine ./new
  finds library-unreachable error "new -> libmiddle.so -> libnppc.so.12"
  fix_cures ./new
}

@test "names and plug-ins that a program opens at run time count, and one of several versions is enough" {
  library "$T/work/libplugin.so" '' "$(needing libcufft.so.11)"
  build_c app 'int main() { dlopen("libnvrtc.so.11.2", 1); dlopen("libnvrtc.so.12", 1); dlopen("libplugin.so", 1);
                            dlopen("libabsent.so", 1); puts("cannot open libcurand.so.10"); }' -ldl
  examine ./app
  finds library-missing error "app -> libnvrtc.so.12" "app -> libplugin.so -> libcufft.so.11"
  fake_library "$T/lib/libnvrtc.so.11.2" libnvrtc.so.11.2
  fake_library "$T/lib/libcufft.so.11" libcufft.so.11
  LD_LIBRARY_PATH=$T/lib examine ./app
  is_healthy
}

@test "an empty file ahead of a good library ends the search" {
  make_driver 550.54.14 12.4
  mkdir "$T/lib" && touch "$T/lib/libcuda.so.1"
  export LD_LIBRARY_PATH=$T/lib
  examine
  finds library-damaged error "$T/lib/libcuda.so.1 wins through LD_LIBRARY_PATH" "it shadows $DRIVER/libcuda.so.1"
  fix_cures
}

@test "a toolkit's libnvJitLink shadows the wheel's newer one" {
  make_venv
  local link=$SITE/nvidia/nvjitlink/lib/libnvJitLink.so.12 sparse=$SITE/nvidia/cusparse/lib/libcusparse.so.12
  package nvidia_nvjitlink_cu12-12.4.127
  library "$link" 'void __nvJitLinkComplete_12_4() {}'
  library "$sparse" 'void f() { __nvJitLinkComplete_12_4(); }' "$link" '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../nvjitlink/lib'
  make_torch 2.5.1 12.4 '' "$sparse"
  examine
  is_healthy
  full_toolkit "$L/cuda-12.1" 12.1.105
  fake_versioned "$L/cuda-12.1/lib64" libnvJitLink.so.12 12.1.105
  echo "export LD_LIBRARY_PATH=$L/cuda-12.1/lib64" >~/.bashrc
  on_path "$L/cuda-12.1"
  examine
  finds symbol-missing error "lacks __nvJitLinkComplete_12_4, which libcusparse.so.12 needs" "wins through LD_LIBRARY_PATH" \
    "$HOME/.bashrc:1" "it shadows $link"
  fix_cures
}

@test "a copy that shadows a wheel's and has every symbol is a note" {
  make_venv
  make_torch 2.5.1 12.4 '' "$(needing libnvJitLink.so.12)"
  package nvidia_nvjitlink_cu12-12.4.127
  fake_library "$SITE/nvidia/nvjitlink/lib/libnvJitLink.so.12" libnvJitLink.so.12
  fake_versioned "$T/lib" libnvJitLink.so.12 12.6.85
  LD_LIBRARY_PATH=$T/lib examine
  finds wheel-shadowed note libnvJitLink.so.12
  is_healthy
  export LD_LIBRARY_PATH=$T/lib
  fix_cures
  lacks wheel-shadowed
}

@test "a link that fakes another major is the one cause of the symbol version that fails" {
  for major in 10 11; do
    echo "libcusolver.so.$major { global: *; };" >versions
    library "$T/$major/libcusolver.so.$major" 'void solve() {}' -Wl,--version-script=versions
  done
  build_c app 'int main() { solve(); return 0; }' "$T/10/libcusolver.so.10"
  ln -s libcusolver.so.11 "$T/11/libcusolver.so.10"
  full_toolkit "$L/cuda-11.0" 11.0.221
  cp "$T/10/libcusolver.so.10" "$L/cuda-11.0/lib64/libcusolver.so.10"
  export LD_LIBRARY_PATH=$T/11
  run ./app
  assert_output_has "version \`libcusolver.so.10' not found"
  examine ./app
  finds soname-mismatch error "libcusolver.so.10 is really libcusolver.so.11"
  lacks symbol-missing
  fix_cures ./app
  ./app
}

@test "half of cuDNN 8 comes from a wheel and half from a toolkit" {
  make_venv
  wheel_cudnn 8.9.2.26 ops_infer cnn_infer
  make_torch 2.1.0 12.1 '' "$SITE/nvidia/cudnn/lib/libcudnn.so.8"
  full_toolkit "$L/cuda-12.1" 12.1.105
  make_cudnn "$L/cuda-12.1" 8.8.0 12.0
  on_path "$L/cuda-12.1"
  examine --python "$VIRTUAL_ENV/bin/python"
  finds cudnn-mixed error "cudnn/lib/libcudnn.so.8 wins through the RPATH" "libcudnn_cnn_infer.so.8.8.0) wins through LD_LIBRARY_PATH"
  fix_cures --python "$VIRTUAL_ENV/bin/python"
}

@test "the loader cache fills a hole in cuDNN 9" {
  make_cudnn "$T/new" 9.10.2 12.9
  make_cudnn "$T/old" 9.1.0 12.4
  rm "$T"/new/lib64/libcudnn_heuristic*
  cache_folders "$T/old/lib64"
  LD_LIBRARY_PATH=$T/new/lib64 examine
  finds cudnn-mixed error "libcudnn_heuristic.so.9.1.0) wins through the loader cache"
}

@test "a sub-library that cuDNN names is missing" {
  make_venv
  wheel_cudnn 9.1.0.70
  rm "$SITE/nvidia/cudnn/lib/libcudnn_ops.so.9"
  examine
  finds library-missing error "libcudnn.so.9 -> libcudnn_ops.so.9"
}

@test "conda's cuDNN 8.1 precedes the 8.6 that TensorFlow was built with" {
  full_toolkit "$L/cuda-11.8" 11.8.89
  make_cudnn "$L/cuda-11.8" 8.6.0 11.8
  make_cudnn "$T/conda" 8.1.0 11.2 lib
  make_venv
  make_tensorflow 2.13.1 "build_info = collections.OrderedDict([('cuda_version', '11.8'), ('cudnn_version', '8')])"
  export LD_LIBRARY_PATH=$T/conda/lib:$L/cuda-11.8/lib64:$L/cuda-11.8/extras/CUPTI/lib64
  examine
  finds cudnn-too-old error "needs cuDNN 8.6 or a later 8.x, and gets 8.1.0" "it shadows $L/cuda-11.8/lib64/libcudnn.so.8"
  fix_cures
}

@test "a file belongs to two wheels" {
  make_venv
  package nvidia_cudnn_cu11-9.1.0.70 nvidia/__init__.py nvidia/cudnn/lib/libcudnn.so.9
  package nvidia_cublas_cu12-12.4.5.8 nvidia/__init__.py nvidia/cublas/lib/libcublas.so.12
  make_torch 2.5.1 12.4
  examine
  is_healthy
  package nvidia_cudnn_cu12-9.1.0.70 nvidia/cudnn/lib/libcudnn.so.9
  examine
  finds wheels-overlap error "uninstall -y nvidia-cudnn-cu11" "--no-deps 'nvidia-cudnn-cu12==9.1.0.70'"
}

@test "another toolkit's libraries shadow those of the one in use, or fill a selection's hole" {
  full_toolkit "$L/cuda-11.2" 11.2.152
  make_toolkit "$L/cuda-11.8" 11.8.89
  CUDA_HOME=$L/cuda-11.8 LD_LIBRARY_PATH=$L/cuda-11.2/lib64 examine
  finds library-from-other-toolkit warning "CUDA_HOME points at CUDA 11.8" libcudart.so.11.0
  cache_folders "$L/cuda-11.2/lib64"
  eval "$(cudaenv env 11.8)"
  examine
  finds library-from-other-toolkit warning libcublas.so.11 "wins through the loader cache" "CUDA 11.8 has none"
}

@test "cp without -P tripled cuDNN's files" {
  full_toolkit "$L/cuda" 10.1.243
  make_cudnn "$T/archive" 7.6.5 10.1
  cp "$T"/archive/lib64/* "$L/cuda/lib64"
  on_path "$L/cuda"
  examine
  finds library-copied warning "libcudnn.so is a file of its own" "libcudnn.so.7 is a file of its own"
  fix_cures
}

@test "cuDNN 7 was copied over 8, and TensorFlow 2.2 cannot load its libraries" {
  full_toolkit "$L/cuda-10.2" 10.2.89
  make_cudnn "$L/cuda-10.2" 8.0.4 10.2
  make_cudnn "$L/cuda-10.2" 7.6.5 10.2
  on_path "$L/cuda-10.2"
  examine
  finds cudnn-header-stale warning "cuDNN 7.6.5 was copied over 8.0.4" cudnn_version.h
  fix_cures
  make_venv
  make_tensorflow 2.2.0
  examine
  finds library-missing error "TensorFlow 2.2.0 cannot load libcudart.so.10.1" "cudaenv install 10.1 --cudnn 7.6"
}

@test "the header is of another cuDNN than the library" {
  make_cudnn "$T/cudnn" 8.9.7 12.4
  sed -i 's/MINOR 9/MINOR 2/' "$T/cudnn/include/cudnn_version.h"
  LD_LIBRARY_PATH=$T/cudnn/lib64 examine
  finds cudnn-header-mismatch error "cudnn.h says 8.2.7" libcudnn.so.8.9.7
  export LD_LIBRARY_PATH=$T/cudnn/lib64
  fix_cures
}

@test "links must be whole" {
  full_toolkit "$L/cuda" 12.4.127
  on_path "$L/cuda"
  ln -sf libcublas.so.12.0.0 "$L/cuda/lib64/libcublas.so.12"
  rm "$L"/cuda/lib64/libcufft.so{,.11}
  examine
  finds link-broken warning "leads to libcublas.so.12.0.0" "has no link libcufft.so.11"
  fix_cures
}

@test "healthy: wheels with no toolkit, no links and no optional engine, beside a newer cuDNN that has one" {
  make_driver 550.54.14 12.4
  make_venv
  wheel_cudnn 9.1.0.70
  make_torch 2.5.1 12.4 'sm_50 sm_80 sm_90' "$SITE/nvidia/cudnn/lib/libcudnn.so.9"
  make_cudnn "$T/system" 9.20.0 12.9
  cache_folders "$T/system/lib64"
  examine
  is_healthy
  assert_equal "$(jq -r '.cudnn, .frameworks[0].cuda' <<<"$REPORT")" $'9.1.0\n12.4'
}

@test "healthy: releases unlike their sonames, stubs on LIBRARY_PATH, and a login node with no GPU" {
  full_toolkit "$L/cuda" 11.8.89 # with libcudart.so.11.0
  fake_versioned "$L/cuda/lib64" libcufile.so.0 1.4.0
  make_cudnn "$L/cuda" 9.1.0 11.8
  rm "$L"/cuda/lib64/libcudnn_engines_runtime*
  on_path "$L/cuda"
  program app "$L/cuda/lib64/libcudart.so" "$L/cuda/lib64/stubs/libcuda.so"
  export LIBRARY_PATH=$L/cuda/lib64/stubs
  examine
  finds no-gpu note
  is_healthy
  examine ./app
  is_healthy
}

@test "a TensorFlow that pip does not know is judged by its build_info.py" {
  make_venv
  make_tensorflow 2.15.0 "build_info = {'cuda_version': '12.2', 'cudnn_version': '8'}"
  rm -r "$SITE"/*.dist-info
  examine
  finds library-missing error "TensorFlow cannot load libcudart.so.12" libcudnn.so.8
}

@test "a framework without CUDA, or newer than the table, gets a note" {
  make_venv
  package tensorflow-9.9.0
  package jaxlib-0.4.30
  examine
  finds framework-unknown note "TensorFlow 9.9.0"
  finds framework-without-cuda note "JAX 0.4.30"
  is_healthy
}
