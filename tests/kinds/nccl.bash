# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=NCCL LIBRARY=libnccl HEADER=nccl.h MACROS=(NCCL_MAJOR NCCL_MINOR NCCL_PATCH)
OLD=2.21.5 NEW=2.27.7
ROOTS=(NCCL_HOME NCCL_ROOT NCCL_DIR)
WHEEL=nvidia_nccl_cu12 WHEEL_FOLDER=nvidia/nccl
FAKE_CODE='int ncclGetVersion(int* number) { *number = PACKED; return 0; }
const char banner[] = "NCCL version " VERSION "+cuda" CUDA;'
REAL_WHEEL=nvidia-nccl-cu12==2.21.5 REAL_CONDA=latest REAL_HEADERS=(nccl.h)
ON_GPU='PreMulSum all-reduce'
