# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=cuDSS LIBRARY=libcudss HEADER=cudss.h MACROS=(CUDSS_VERSION_MAJOR CUDSS_VERSION_MINOR CUDSS_VERSION_PATCH)
OLD=0.6.0 NEW=0.7.1
ROOTS=(CUDSS_ROOT_DIR)
WHEEL=nvidia_cudss_cu12 WHEEL_FOLDER=nvidia/cu12
MANIFEST_NAME=libcudss SYSTEM_LIB=libcudss/12 SYSTEM_INCLUDE=libcudss/12
FAKE_CODE='int cudssGetProperty(int index, int* part) { *part = (int[]){MAJOR, MINOR, PATCH}[index]; return 0; }'
REAL_WHEEL=nvidia-cudss-cu12==0.7.1.6 REAL_CONDA=0.7 REAL_HEADERS=(cudss.h)
ON_GPU='sparse system'
