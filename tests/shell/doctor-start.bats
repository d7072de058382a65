#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # stand-ins are quoted scripts, and each test has its own environment
# doctor calls cuInit, and reads the limits of a container.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/machine

HEAL='make_driver 550.54.14 12.4'

setup() {
  enter_sandbox
  unset KUBERNETES_SERVICE_HOST APPTAINER_CONTAINER NVIDIA_DRIVER_CAPABILITIES
}

# failing CODE [SETTING...]: a running driver whose cuInit returns that.
failing() {
  make_driver 550.54.14 12.4 "cuInit=$1" "${@:2}"
  make_nodes
}

# is_only ID: the last report has no other error or warning.
is_only() {
  assert_equal "$(jq -r '[.findings[] | select(.severity != "note").id] | join(" ")' <<<"$REPORT")" "$1"
}

@test "error 999 after a suspend is cured by reloading nvidia_uvm, and verify gives the same cure" {
  failing 999
  put /sys/power/suspend_stats/success 2
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  examine
  finds uvm-broken error "stale after a suspend" "error 999 (CUDA_ERROR_UNKNOWN), though NVML lists the NVIDIA A100"
  run cudaenv verify 12.4
  assert_output_has "[uvm-broken]" "${FIX%%  #*}"
  assert_equal "$(cudaenv verify 12.4 --json | jq -c '[.verdict, .cause_id, [.stages[].cause_id]]')" \
    '["unrunnable","uvm-broken",[null,"uvm-broken",null,null]]'
  stand_in modprobe "if [[ \$1 == -r ]]; then touch \$T/unloaded; elif [[ -e \$T/unloaded ]]; then $HEAL; fi"
  fix_cures
  assert_equal "$(cudaenv verify 12.4 --json | jq -c '[.verdict, .cause_id]')" '["passed",null]'
}

@test "nvidia_uvm is not loaded, or its device file is missing" {
  stand_in modprobe 'put /proc/modules "nvidia 1\nnvidia_uvm 1"'
  stand_in nvidia-modprobe "grep -q nvidia_uvm \$SYS/proc/modules; put /dev/nvidia-uvm; $HEAL"
  failing 999
  rm "$SYS/dev/nvidia-uvm"
  examine
  finds uvm-broken error "/dev/nvidia-uvm is missing" "fix: sudo nvidia-modprobe"
  put /proc/modules 'nvidia 1 0 - Live 0x0'
  examine
  finds uvm-broken error "nvidia_uvm module is not loaded"
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  run cudaenv verify 12.4
  assert_output_has "nvidia_uvm module is not loaded" "fix: run '$FIX'"
  fix_cures
}

@test "modprobe is not advised in a container, or once the running kernel's modules are gone" {
  failing 999
  put /proc/modules 'nvidia 1 0 - Live 0x0'
  put /proc/sys/kernel/osrelease 6.9.1-arch1-1
  mkdir -p "$SYS/lib/modules/6.10.2-arch1-1"
  examine
  finds uvm-broken error "the kernel was upgraded" "fix: sudo reboot"
  stand_in reboot "$HEAL"
  fix_cures
  failing 999
  put /.dockerenv
  examine
  finds uvm-broken error "fix: # on the host, run 'sudo modprobe -r nvidia_uvm"
}

@test "each code has one finding, and an unknown one is still an error" {
  local -A causes=([2]=cuda-start-failed [3]=cuda-start-failed [34]=driver-stub [46]=gpu-busy [100]=cuda-start-failed
    [214]=gpu-fault [304]=cuda-start-failed [803]=driver-mismatch [804]=driver-compat [805]=mps-failed
    [4242]=cuda-start-failed)
  for code in "${!causes[@]}"; do
    failing "$code"
    examine
    finds "${causes[$code]}" error "error $code"
    is_only "${causes[$code]}"
  done
}

@test "Fabric Manager is installed and started, and a licence is fetched" {
  failing 802
  stand_in apt '[[ $2 == nvidia-fabricmanager-550 ]]; put /usr/bin/nv-fabricmanager'
  stand_in systemctl "[[ \$2 == nvidia-gridd || -e \$SYS/usr/bin/nv-fabricmanager ]]; $HEAL"
  examine
  finds fabric-not-ready error "Fabric Manager is not installed"
  fix_cures
  failing 102
  examine
  finds gpu-unlicensed error nvidia-gridd
  fix_cures
}

@test "MIG mode is blamed only where there is no instance" {
  failing 3 mig=1
  examine
  is_only cuda-start-failed
  failing 100 mig=0
  examine
  finds mig-without-instance error "GPU 0 is in MIG mode"
  stand_in nvidia-smi "[[ \$* == '-i 0 -mig 0' ]]; $HEAL"
  fix_cures
}

@test "CUDA_VISIBLE_DEVICES names no GPU, or one twice; hiding all is said once" {
  make_driver 550.54.14 12.4 gpu=T4,7.5 gpu=T4,7.5
  export CUDA_VISIBLE_DEVICES=2
  examine
  finds gpus-hidden error "names no GPU" "0 to 1"
  fix_cures
  export CUDA_VISIBLE_DEVICES=1,1,0
  examine
  finds gpus-hidden error twice "CUDA_VISIBLE_DEVICES=1,0"
  fix_cures
  CUDA_VISIBLE_DEVICES=-1 examine
  is_only gpus-hidden
  assert_status 0
}

@test "a driver that hangs or crashes in cuInit is a finding" {
  stand_in reboot "$HEAL"
  failing crash
  examine
  finds cuda-start-failed error "cuInit crashed (Segmentation fault)"
  mkdir -p "$ROOT" && echo 'probe_seconds = 8' >"$ROOT/config.toml"
  failing hang
  examine
  finds driver-hangs error "did not return in 2 s"
  rm "$ROOT/config.toml"
  fix_cures
}

@test "a cause that the files show is not said twice" {
  failing 803
  echo 535.104.05 >"$SYS/sys/module/nvidia/version"
  examine
  is_only driver-mismatch
  make_driver 550.54.14 12.4
  library "$T/stubs/libcuda.so.1" 'int cuInit(unsigned flags) { return 34; }'
  LD_LIBRARY_PATH=$T/stubs examine
  is_only driver-stub
  truncate -s 3000 "$DRIVER/libcuda.so.1"
  examine
  finds library-damaged error libcuda
  lacks cuda-start-failed
}

@test "a copy of another driver's libcuda, whose name tells nothing, is taken off the path" {
  make_driver 550.54.14 12.4
  library "$T/lib/libcuda.so.1" 'int cuInit(unsigned flags) { return 803; }'
  export LD_LIBRARY_PATH=$T/lib
  examine
  finds driver-mismatch error "error 803" "it shadows"
  fix_cures
}

@test "a newer libcuda that starts is a compat library, whatever its folder and release" {
  make_driver 550.54.14 12.4
  make_toolkit "$SYS/usr/local/cuda-12.4" 12.4.127
  fake_versioned "$T/lib" libcuda.so.1 699.1.2 cuda
  tell_fake "$T/lib/libcuda.so.1" gpu=A100,8.0 cuda=14.0
  export LD_LIBRARY_PATH=$T/lib
  examine
  finds driver-compat note
  is_healthy
  run cudaenv verify 12.4
  assert_output_has "driver 550.54.14, libcuda 699.1.2"
}

@test "only the libcuda of cudaenv's own environment is called" {
  make_driver 550.54.14 12.4
  library "$PWD/libcuda.so.1" "int cuInit(unsigned flags) { return creat(\"$T/ran\", 0600) < 0; }"
  program "$T/app" "$PWD/libcuda.so.1" "-Wl,-rpath,$PWD"
  examine "$T/app"
  LD_LIBRARY_PATH=:. examine
  # Without a sysroot it is the real loader that searches.
  CUDAENV_SYSROOT='' LD_LIBRARY_PATH=:. examine
  LD_LIBRARY_PATH=$PWD cudaenv doctor || true
  [[ -e $T/ran ]]
}

@test "a process is not blamed for the GPUs that this shell hides" {
  make_driver 550.54.14 12.4
  program "$T/app"
  put /proc/77/environ 'HOME=/\0'
  put /proc/77/cmdline "$T/app\0"
  put /proc/77/maps
  ln -s "$T/app" "$SYS/proc/77/exe"
  ln -s "$T" "$SYS/proc/77/cwd"
  CUDA_VISIBLE_DEVICES=5 examine --pid 77
  finds not-checked note "whether CUDA starts"
  is_healthy
}

@test "healthy: a login node with the library, a driver with no GPU, and a container without GPUs" {
  unload_driver 550.54.14
  examine
  is_healthy
  make_driver 550.54.14 12.4 gpu=none
  examine
  finds no-gpu note
  is_healthy
  make_card 2684
  put /.dockerenv
  examine
  finds container-without-gpu note "--gpus all"
  is_healthy
}

@test "missing device files are made" {
  make_driver 550.54.14 12.4 gpu=none
  make_card 2684
  examine
  finds device-unreachable error "/dev/nvidiactl is missing"
  stand_in nvidia-smi "make_nodes; $HEAL"
  fix_cures
}

@test "a loaded proprietary module finds no Blackwell card" {
  make_driver 570.86.10 12.8 gpu=none
  make_nodes
  make_card 2b85
  examine
  finds driver-missing error "needs NVIDIA's open kernel module"
  stand_in apt '[[ $2 == nvidia-driver-570-open ]]'
  stand_in reboot 'make_driver 570.86.10 12.8'
  fix_cures
}

# in_container SHM_KIB GPUS: with NCCL.
in_container() {
  local gpus=()
  while ((${#gpus[@]} < $2)); do gpus+=("gpu=T4,7.5"); done
  make_driver 550.54.14 12.4 "${gpus[@]}"
  fake_library "$DRIVER/libnccl.so.2" libnccl.so.2
  put /.dockerenv
  put /proc/self/mounts "shm /dev/shm tmpfs rw,nosuid,size=$1k,inode64 0 0"
}

@test "a small /dev/shm is named in each runtime's words" {
  in_container 65536 4
  examine
  finds container-shm-small warning "64 MiB" "4 GPUs" "docker run --shm-size=1g"
  KUBERNETES_SERVICE_HOST=cluster examine
  finds container-shm-small warning "medium: Memory"
  put /run/.containerenv
  examine
  finds container-shm-small warning "podman run"
  put /proc/self/mountinfo '31 30 8:1 /data/enroot/pyxis_7.0 / rw - ext4 /dev/sda1 rw'
  examine
  finds container-shm-small warning "the host's /dev/shm"
  in_container 1048576 8
  examine
  is_healthy
}

@test "healthy: a small /dev/shm with one GPU, without NCCL, or outside a container" {
  in_container 65536 1
  examine
  is_healthy
  in_container 65536 2
  CUDA_VISIBLE_DEVICES=1 examine
  is_healthy
  NCCL_SHM_DISABLE=1 examine
  is_healthy
  rm "$SYS/.dockerenv"
  examine
  is_healthy
  in_container 65536 2
  rm "$DRIVER/libnccl.so.2"
  examine
  is_healthy
}

@test "locked memory matters only with InfiniBand, and without IPC_LOCK" {
  in_container 1048576 2
  put /proc/self/limits 'Max locked memory         65536                65536                bytes'
  examine
  is_healthy
  put /dev/infiniband/uverbs0
  examine
  finds container-limit warning "64 KiB" "--ulimit memlock=-1"
  put /proc/self/status 'CapEff:\t00000000a80465fb'
  examine
  is_healthy
}

@test "a container without the compute capability is not told to install a driver" {
  in_container 65536 1
  rm "$DRIVER"/libcuda*
  NVIDIA_DRIVER_CAPABILITIES=graphics,utility examine
  finds container-limit error "lacks compute" "NVIDIA_DRIVER_CAPABILITIES=compute,utility"
  is_only container-limit
}
