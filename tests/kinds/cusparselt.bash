# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=cuSPARSELt LIBRARY=libcusparseLt HEADER=cusparseLt.h MACROS=(CUSPARSELT_VER_MAJOR CUSPARSELT_VER_MINOR CUSPARSELT_VER_PATCH)
OLD=0.8.1 NEW=0.10.0
ROOTS=(CUSPARSELT_ROOT_DIR)
WHEEL=nvidia_cusparselt_cu12 WHEEL_FOLDER=nvidia/cusparselt
MANIFEST_NAME=libcusparse_lt SYSTEM_LIB=libcusparseLt/12 SYSTEM_INCLUDE=libcusparseLt/12
FAKE_CODE='int cusparseLtGetProperty(int index, int* part) { *part = (int[]){MAJOR, MINOR, PATCH}[index]; return 0; }'
REAL_WHEEL=nvidia-cusparselt-cu12==0.7.1 REAL_CONDA=0.8 REAL_HEADERS=(cusparseLt.h)
ON_GPU='sparse 64x64 product'
