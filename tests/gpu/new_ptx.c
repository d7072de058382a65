/* Loads PTX that only CUDA 13.2's libcuda can compile, and runs it on memory from the runtime that the loader finds.
   It prints the versions of both, and then "right", "wrong", or the call that failed and its error. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { k_count = 256, k_to_gpu = 1, k_from_gpu = 2 };

/* out[i] = in[i] * in[i] + i */
static const char k_ptx[] = ".version 9.2\n"
                            ".target sm_75\n"
                            ".address_size 64\n"
                            ".visible .entry square(.param .u64 in, .param .u64 out) {\n"
                            "  .reg .u32 i; .reg .u64 from, to; .reg .f32 x, y;\n"
                            "  mov.u32 i, %tid.x;\n"
                            "  ld.param.u64 from, [in];\n"
                            "  ld.param.u64 to, [out];\n"
                            "  mad.wide.u32 from, i, 4, from;\n"
                            "  mad.wide.u32 to, i, 4, to;\n"
                            "  ld.f32 x, [from];\n"
                            "  cvt.rn.f32.u32 y, i;\n"
                            "  fma.rn.f32 y, x, x, y;\n"
                            "  st.f32 [to], y;\n"
                            "  ret;\n"
                            "}\n";

static void* found(void* result) {
  if (result == NULL) {
    puts(dlerror());
    exit(2);
  }
  return result;
}

static void check(const char* call, int status) {
  if (status != 0) {
    printf("%s: error %d\n", call, status);
    exit(1);
  }
}

#define CALL(library, name, ...) check(#name, ((int (*)())found(dlsym(library, #name)))(__VA_ARGS__))

int main(void) {
  void* driver = found(dlopen("libcuda.so.1", RTLD_LAZY));
  void* runtime = found(dlopen("libcudart.so.13", RTLD_LAZY));
  int runtime_version = 0, driver_version = 0;
  CALL(runtime, cudaRuntimeGetVersion, &runtime_version);
  CALL(driver, cuDriverGetVersion, &driver_version);
  printf("runtime %d, libcuda %d\n", runtime_version, driver_version);

  float in[k_count], out[k_count];
  for (int i = 0; i < k_count; ++i) {
    in[i] = (float)(i % 17 - 8);
  }
  void *gpu_in, *gpu_out, *module, *kernel;
  void* parameters[] = {&gpu_in, &gpu_out};
  CALL(driver, cuInit, 0U);
  CALL(runtime, cudaSetDevice, 0);
  CALL(runtime, cudaMalloc, &gpu_in, sizeof in);
  CALL(runtime, cudaMalloc, &gpu_out, sizeof out);
  CALL(runtime, cudaMemcpy, gpu_in, in, sizeof in, k_to_gpu);
  CALL(driver, cuModuleLoadData, &module, k_ptx);
  CALL(driver, cuModuleGetFunction, &kernel, module, "square");
  CALL(driver, cuLaunchKernel, kernel, 1U, 1U, 1U, k_count, 1U, 1U, 0U, NULL, parameters, NULL);
  CALL(runtime, cudaMemcpy, out, gpu_out, sizeof out, k_from_gpu);
  for (int i = 0; i < k_count; ++i) {
    if (out[i] != in[i] * in[i] + (float)i) {
      puts("wrong");
      return 1;
    }
  }
  puts("right");
  return 0;
}
