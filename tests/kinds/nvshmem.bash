# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=NVSHMEM LIBRARY=libnvshmem_host HEADER=non_abi/nvshmem_version.h
MACROS=(NVSHMEM_VENDOR_MAJOR_VERSION NVSHMEM_VENDOR_MINOR_VERSION NVSHMEM_VENDOR_PATCH_VERSION)
OLD=3.4.5 NEW=3.5.19
ROOTS=(NVSHMEM_HOME NVSHMEM_DIR)
WHEEL=nvidia_nvshmem_cu12 WHEEL_FOLDER=nvidia/nvshmem
MANIFEST_NAME=libnvshmem SYSTEM_LIB=nvshmem/12 SYSTEM_INCLUDE=nvshmem_12
FAKE_CODE='void nvshmemx_vendor_get_version_info(int* a, int* b, int* c) { *a = MAJOR, *b = MINOR, *c = PATCH; }'
REAL_WHEEL=nvidia-nvshmem-cu12==3.4.5 REAL_CONDA=3.5 REAL_HEADERS=(nvshmem.h nvshmemx.h)
ON_GPU='put into the symmetric heap'
