# shellcheck shell=bash
# The kernel's side of a fake machine, and stand-ins for the programs that a fix runs as root.
# It needs sandbox.bash, fakes.bash and doctor.bash.

# name_kernel_files: exports the kernel's release, the card's folder and the module's path, for stand-ins too.
name_kernel_files() {
  export KERNEL=6.8.0-45-generic CARD=$SYS/sys/bus/pci/devices/0000:01:00.0
  export MODULE=/lib/modules/$KERNEL/updates/dkms/nvidia.ko
}

# put FILE [TEXT]: writes a file of the sysroot.
put() {
  mkdir -p "$(dirname "$SYS$1")"
  printf '%b\n' "${2-}" >"$SYS$1"
}

# stand_in NAME [SCRIPT]: a program that notes its call in $T/calls, and then runs the script with the support files'
# functions. The first one brings a sudo that runs only stand-ins, sh and sed.
stand_in() {
  if [[ ! -d $T/stand-ins ]]; then
    mkdir "$T/stand-ins"
    # shellcheck disable=SC2016 # for that script
    printf '%s\n' '#!/bin/sh' 'case $1 in sh | sed) exec "$@" ;; esac' 'name=$1 && shift && exec "$T/stand-ins/$name" "$@"' \
      >"$T/stand-ins/sudo"
    PATH=$T/stand-ins:$PATH
  fi
  {
    echo '#!/bin/bash -e'
    printf '. %q\n' "$REPO"/tests/support/{fakes,machine}.bash
    echo "echo \"$1 \$*\" >>\"\$T/calls\""
    echo "${2-}"
  } >"$T/stand-ins/$1"
  chmod +x "$T"/stand-ins/*
}

# make_nodes: the device files and modules of a running driver with one GPU.
make_nodes() {
  put /dev/nvidiactl
  put /dev/nvidia0
  put /dev/nvidia-uvm
  put /proc/modules 'nvidia_uvm 1 0 - Live 0x0\nnvidia 1 1 nvidia_uvm, Live 0x0'
}

# unload_driver: leaves what make_driver installed, as after a boot at which the module did not load.
unload_driver() {
  make_driver "$1" 12.4 cuInit=100 nvmlInit_v2=9
  rm -r "$SYS/sys/module/nvidia" "$SYS/proc/driver/nvidia"
}

# turn_secure_boot_on
turn_secure_boot_on() {
  put /sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c '\6\0\0\0\1'
  put /sys/kernel/security/lockdown 'none [integrity] confidentiality'
}
