#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # stand-ins are quoted scripts, and each test has its own environment
# The kernel module cannot load. The stand-ins for modprobe and reboot load it only once nothing is in its way.

load ../support/sandbox
load ../support/fakes
load ../support/doctor
load ../support/machine

setup() {
  enter_sandbox
  name_kernel_files
  export ENROLLED=/sys/firmware/efi/mok-variables/MokListRT
  make_card 2684
  unload_driver 550.54.14
  put /proc/sys/kernel/osrelease "$KERNEL"
  put /var/lib/dkms/nvidia/550.54.14/source
  put "$MODULE" '~Module signature appended~'
  mkdir -p "$SYS/etc/modprobe.d"
  stand_in modprobe '[[ -n $(find "$SYS/lib/modules/$KERNEL" -name "nvidia.ko*") && ! -L $CARD/driver ]] || exit 1
    ! grep -rqE "^(alias|install) nvidia " "$SYS/etc/modprobe.d" || exit 1
    if grep -qsF "[integrity]" "$SYS/sys/kernel/security/lockdown"; then
      grep -q signature "$SYS$MODULE"
      grep -q certificate "$SYS$ENROLLED"
    fi
    make_driver 550.54.14 12.4'
  stand_in reboot '[[ ! -e $T/pending ]] || put "$ENROLLED" "$(<"$T/pending")"
    ! grep -qs "blacklist nouveau" "$T/initramfs" || rm "$CARD/driver"
    modprobe nvidia'
  stand_in mokutil 'cp "$2" "$T/pending"'
  stand_in dkms '[[ $1 != autoinstall || -d $SYS/lib/modules/$3/build ]]; put "$MODULE" "~Module signature appended~"'
}

@test "a module that nothing holds back is loaded" {
  examine
  finds driver-missing error "installed, but not loaded" "fix: sudo modprobe nvidia"
  fix_cures
}

@test "Secure Boot: the key is enrolled, and modprobe is not advised" {
  turn_secure_boot_on
  put /var/lib/shim-signed/mok/MOK.der certificate
  examine
  finds driver-missing error "Secure Boot" "fix: sudo mokutil --import $SYS/var/lib/shim-signed/mok/MOK.der && sudo reboot"
  assert_output_lacks modprobe
  run modprobe nvidia
  ((status != 0))
  fix_cures
}

@test "Secure Boot: an unsigned module gets a key and is built again" {
  turn_secure_boot_on
  put "$MODULE"
  stand_in update-secureboot-policy 'put /var/lib/shim-signed/mok/MOK.der certificate'
  examine
  finds driver-missing error "is not signed" "dkms build --force nvidia/550.54.14"
  fix_cures
}

@test "Secure Boot: Fedora's akmods has its own key" {
  turn_secure_boot_on
  put /etc/os-release ID=fedora
  put /usr/src/akmods/nvidia-kmod.latest
  stand_in kmodgenca 'put /etc/pki/akmods/certs/public_key.der certificate'
  stand_in akmods
  examine
  finds driver-missing error kmodgenca "akmods --force --rebuild"
  fix_cures
}

@test "Secure Boot is not blamed if the key is enrolled, or the kernel is not locked down" {
  turn_secure_boot_on
  put /var/lib/dkms/mok.pub certificate
  put "$ENROLLED" 'other\ncertificate\nother'
  examine
  finds driver-missing error "fix: sudo modprobe nvidia"
  put "$ENROLLED" other
  put /sys/kernel/security/lockdown '[none] integrity confidentiality'
  examine
  finds driver-missing error "fix: sudo modprobe nvidia"
}

@test "a new kernel has no module: the headers are installed and DKMS builds it" {
  rm "$SYS$MODULE"
  put /lib/modules/6.8.0-40-generic/updates/dkms/nvidia.ko.zst
  put "/lib/modules/$KERNEL/kernel/drivers/video/nvidiafb.ko"
  put /etc/os-release 'ID=rocky\nID_LIKE="rhel centos"'
  examine
  finds driver-missing error "no NVIDIA module for the running kernel, $KERNEL" "there is one for 6.8.0-40" \
    "dnf install kernel-devel-$KERNEL"
  put /etc/os-release ID=debian
  stand_in apt 'mkdir "$SYS/lib/modules/${2#linux-headers-}/build"'
  examine
  finds driver-missing error
  fix_cures
}

@test "Ubuntu's ready-made module is installed for the new kernel" {
  rm -r "$SYS$MODULE" "$SYS/var/lib/dkms"
  put /lib/modules/6.8.0-40-generic/kernel/nvidia-550srv-open/nvidia.ko
  stand_in apt '[[ $2 == linux-modules-nvidia-550-server-open-$KERNEL ]]; put "$MODULE"'
  examine
  finds driver-missing error
  fix_cures
}

@test "nouveau holds the card, and one fix deals with Secure Boot too" {
  ln -s ../../drivers/nouveau "$CARD/driver"
  stand_in update-initramfs 'cat "$SYS"/etc/modprobe.d/*.conf >"$T/initramfs"'
  examine
  finds driver-missing error "no running driver; the nouveau module holds it"
  turn_secure_boot_on
  put /var/lib/dkms/mok.pub certificate
  examine
  finds driver-missing error "Secure Boot" "besides, the nouveau module holds it"
  fix_cures
}

@test "a blacklist is lifted, and nvidiafb's stays" {
  put /etc/modprobe.d/gpu.conf 'blacklist nvidiafb\nblacklist nvidia\nalias nvidia off'
  examine
  finds driver-missing error blacklisted "gpu.conf has 'blacklist nvidia'"
  fix_cures
  assert_equal "$(grep -v '^#' "$SYS/etc/modprobe.d/gpu.conf")" "blacklist nvidiafb"
}

@test "the open module does not drive a Pascal card" {
  make_card 1c03
  put "$MODULE" 'license=Dual MIT/GPL'
  stand_in apt '[[ $2 == nvidia-driver-550 ]]; put "$MODULE" license=NVIDIA'
  examine
  finds driver-missing error "needs NVIDIA's proprietary kernel module"
  fix_cures
}

@test "a card for a virtual machine is healthy, and a container is sent to its host" {
  ln -s ../../drivers/vfio-pci "$CARD/driver"
  examine
  finds no-gpu note "kept for a virtual machine"
  is_healthy
  rm "$CARD/driver"
  put /.dockerenv
  examine
  finds driver-missing error "fix: # on the host"
}
