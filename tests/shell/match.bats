#!/usr/bin/env bats
# match: its answers, and what it reads and writes.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/mirror

setup() {
  enter_sandbox
}

# gives "CUDA CUDNN" ARGUMENT...
gives() {
  run cudaenv match --json "${@:2}"
  assert_status 0 && assert_equal "$(jq -r '"\(.cuda) \(.cudnn)"' <<<"$output")" "$1"
}

# refuses TEXT ARGUMENT...
refuses() {
  run cudaenv match "${@:2}"
  assert_status 1 && assert_output_has "$1"
}

@test "a framework gets what it was tested with" {
  gives "11.0 8.0" tensorflow==2.4.0
  gives "10.1 7.6" tensorflow==2.2
  gives "11.2 8.1" 'TensorFlow-GPU==2.10.*'
  gives "7.0 2" tensorflow==0.5
  gives "11.8 8.9" onnxruntime-gpu==1.16.3
  gives "11.8 null" cupy-cuda11x
}

@test "with no framework, the newest that the driver and the GPU fully support" {
  gives "10.2 8.7" --driver 440
  gives "12.9 9.10" --gpu 7.0
  gives "12.2 9.10" --gpu sm_70 --driver 535.104.05
  gives "11.4 8.7" --gpu 3.5 --driver 470
}

@test "this machine's driver and GPU count: a GTX 1060 with driver 440" {
  make_driver 440.100 10.2 "gpu=GeForce GTX 1060,6.1"
  run cudaenv match
  assert_output_has "10.2  not installed" "driver 440.100 supports CUDA up to 10.2" "Next: cudaenv install 10.2 --cudnn 8.7"
  refuses "CUDA 11.0 needs driver 450.36.06 or later" tensorflow==2.4
}

@test "a card with no driver counts too" {
  make_card 1db4
  gives "12.9 9.10"
}

@test "several frameworks, and a newer GPU, move the answer within what all take" {
  gives "11.8 8.1" tensorflow==2.10 onnxruntime==1.16
  gives "11.8 8.6" tensorflow==2.10 --gpu 9.0
  gives "12.4 9.29" 'jax[cuda12]==0.4.35' --driver 550 --gpu 8.6
}

@test "wheels need no toolkit, and the build that fits is named" {
  gives "12.4 9.1" torch==2.5.1 --driver 535
  assert_output_has "its cu124 build" "needs no toolkit, except CUDA 12.4 to build extensions" '"needs_toolkit": false'
  gives "12.6 9.10" torch==2.9 --gpu 6.1
  gives "11.0 8.0" torch==2.5.1+cu124 tensorflow==2.4
}

@test "where pip's own build of PyTorch does not suit, it says why and which does" {
  gives "12.6 9.10" torch==2.8.0 --gpu 'GTX 1080' --driver 570
  assert_output_has "pip installs the cu128 build of PyTorch 2.8.0, which does not suit" "needs compute capability 7.0"
  [[ $(jq -r .pip <<<"$output") == "pip install torch==2.8.0+cu126 --index-url https://"*/whl/cu126 ]]
  refuses "the cu126 build of PyTorch 2.8.0 suits this machine: pip install torch==2.8.0+cu126" torch==2.8.0+cu128 --gpu 6.1
  make_driver 570.86.10 12.8 "gpu=GTX 1080,6.1"
  make_venv
  make_torch 2.8.0 12.8 'sm_70 sm_75 sm_80'
  refuses "pip install torch==2.8.0+cu126"
  examine
  finds gpu-too-old error "-m pip install 'torch==2.8.0+cu126' --index-url"
}

@test "a GPU can be named" {
  gives "12.9 9.10" --gpu V100
  gives "12.8 9.29" --gpu 'RTX 5090' --driver 570
  assert_output_has "compute capability 12.0"
}

@test "a release that is a little newer than the table gets an estimate" {
  gives "12.5 9.10" tensorflow==2.30
  assert_output_has '"estimate": true' "this is an estimate: TensorFlow 2.30 is newer"
}

@test "the cuDNN that it names for TensorFlow 1.15 can be installed" {
  make_toolkit "$SYS/usr/local/cuda-10.0" 10.0.130
  archive=$(table_file cudnn-archives 7.6.5.32 10.0)
  make_cudnn_tgz "$archive" 7.6.5 10.0
  use_build_that_lists "$archive"
  gives "10.0 7.6" tensorflow==1.15
  assert_output_has "cuDNN 7.4 has no download"
  CUDAENV_MIRROR=file://$T/mirror eval "$(jq -r .next <<<"$output") --yes"
  gives "10.0 7.6" tensorflow==1.15
  assert_output_has '"cudnn_installed": true'
}

@test "it says where to get what cannot be downloaded" {
  gives "7.0 2" tensorflow==0.5
  assert_output_has cuda-toolkit-archive cudnn-archive '"next": "cudaenv install FILE"'
  gives "7.5 4" tensorflow==0.8
  assert_output_lacks cuda-toolkit-archive
  make_runfile "$(table_file runfiles 7.5.18)" 7.5.18
  use_build_that_lists "$(table_file runfiles 7.5.18)"
  CUDAENV_MIRROR=file://$T/mirror eval "$(jq -r .next <<<"$output") --yes"
  gives "7.5 4" tensorflow==0.8
  assert_output_has '"next": "cudaenv install FILE"'
  make_cudnn_tgz cudnn-7.5-linux-x64-v4.tgz 4.0.7 7.5
  cudaenv install cudnn-7.5-linux-x64-v4.tgz --yes
  gives "7.5 4" tensorflow==0.8
  assert_output_has '"next": "cudaenv local 7.5 --cudnn 4"'
}

@test "an installed cuDNN that serves is taken" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  make_cudnn "$SYS/opt/cudnn" 8.9.7 11.8
  gives "11.8 8.9" tensorflow==2.13
  eval "$(jq -r .next <<<"$output")"
  assert_equal "$(cudaenv current --json | jq -r .cudnn.version)" 8.9.7
}

@test "--pin leaves no cuDNN line that the new CUDA cannot meet" {
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  printf '11.2\ncudnn 8.1\n' >.cudaversion
  run cudaenv match torch==2.6.0 --pin
  assert_output_has "'cudnn none' in place of 8.1"
  assert_equal "$(cudaenv current --json | jq -r '"\(.cuda.version) \(.cudnn)"')" "12.4.1 null"
  printf '11.8\ncudnn 8.9\n' >.cudaversion
  cudaenv match torch==2.6.0 --pin
  assert_equal "$(<.cudaversion)" $'12.4\ncudnn 8.9'
  cudaenv match tensorflow==2.18 --pin
  assert_equal "$(<.cudaversion)" $'12.5\ncudnn 9.3'
}

@test "a clash is named" {
  refuses "TensorFlow 0.5 will ignore the GPU: it needs compute capability 3.5, and the GPU has 3.0" tensorflow==0.5 --gpu 3.0
  refuses "TensorFlow 2.4 needs CUDA 11.0" tensorflow==2.4 cupy-cuda12x==13.0
  assert_output_has "CuPy 13.0 needs CUDA 12.0"
  refuses "needs driver 580" torch==2.9.0+cu130 --driver 550
  refuses "CUDA 10.1 is for compute capability 3.0 to 7.5, and the GPU has 8.6" tensorflow==2.2 --gpu 8.6
  refuses "no CUDA suits both driver 440 and the GPU" --driver 440 --gpu 8.6
}

@test "what is unknown is never guessed, or pinned" {
  refuses "TensorFlow 2.99 is unknown" tensorflow==2.99 --pin
  refuses "unknown" torch==2.5.1+cu999
  refuses "compute capability 20.0 is unknown" --gpu 20.0
  [[ ! -e .cudaversion ]]
  run cudaenv match --json torch==9.0
  assert_equal "$(jq -c '[.outcome, .cuda, .cudnn]' <<<"$output")" '["unknown",null,null]'
}

@test "the active environment's frameworks are found, and their own files outrank the table" {
  make_venv
  make_tensorflow 2.4.1
  gives "11.0 8.0"
  gives "11.0 8.0" tensorflow
  rm -r "$SITE"/tensorflow*
  make_torch 3.0.0 12.8
  gives "12.8 null"
  package nvidia_cudnn_cu12-9.19.0.56
  gives "12.8 9.19"
}

@test "it says what is installed, and --pin keeps the pin's other lines" {
  make_toolkit "$SYS/usr/local/cuda-11.8" 11.8.89
  run cudaenv match tensorflow==2.10
  assert_output_has "CUDA 11.8 is installed, and would serve too"
  make_cudnn "$SYS/usr/local/cuda-11.8" 8.6.0 11.8
  printf '10.0\npreset tensorflow-tuned\n' >.cudaversion
  run cudaenv match tensorflow==2.13 --pin
  assert_output_lacks "not installed"
  grep -qx 'preset tensorflow-tuned' .cudaversion
  assert_equal "$(cudaenv current --json | jq -r '"\(.cuda.version) \(.cudnn.version)"')" "11.8.0 8.6.0"
}

@test "bad arguments are usage errors" {
  for words in numpy==1.0 torch torch==two torch==2 "--driver 12.4" "--gpu MI300X"; do
    read -ra arguments <<<"$words"
    run cudaenv match "${arguments[@]}"
    assert_status 2
  done
}
