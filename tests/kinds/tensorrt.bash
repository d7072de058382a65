# shellcheck shell=bash disable=SC2034 # tests/support/kinds.bash describes and reads these
TITLE=TensorRT LIBRARY=libnvinfer HEADER=NvInferVersion.h MACROS=(NV_TENSORRT_MAJOR NV_TENSORRT_MINOR NV_TENSORRT_PATCH)
OLD=10.3.0 NEW=10.13.2
ROOTS=(TENSORRT_HOME TENSORRT_ROOT TensorRT_ROOT TENSORRT_DIR)
WHEEL=tensorrt_cu12_libs WHEEL_FOLDER=tensorrt_libs WHEEL_IS_FLAT=1
FAKE_CODE='int getInferLibVersion(void) { return PACKED; }'
REAL_WHEEL=tensorrt-lean-cu12-libs==11.4.0.106
