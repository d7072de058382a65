# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=cuTENSOR LIBRARY=libcutensor HEADER=cutensor.h MACROS=(CUTENSOR_MAJOR CUTENSOR_MINOR CUTENSOR_PATCH)
OLD=2.3.1 NEW=2.6.0
ROOTS=(CUTENSOR_PATH CUTENSOR_ROOT)
WHEEL=cutensor_cu12 WHEEL_FOLDER=cutensor
MANIFEST_NAME=libcutensor SYSTEM_LIB=libcutensor/12 SYSTEM_INCLUDE=libcutensor/12
FAKE_CODE='unsigned long cutensorGetVersion(void) { return PACKED; }'
REAL_WHEEL=cutensor-cu12==2.9.0 REAL_CONDA=2.6 REAL_HEADERS=(cutensor.h)
