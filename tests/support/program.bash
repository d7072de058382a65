# shellcheck shell=bash
# A CUDA program that trips over a gcc or a C library that is too new, and the files that build it.

# Writes them into this folder. The program prints the runtime's version, the major of its gcc, and 3.
write_program() {
  cat >kernel.cuh <<'END'
#include <cmath>
#include <type_traits>
template <typename T, typename = std::enable_if_t<std::is_floating_point<T>::value>>
__global__ void turn(T* x) { *x = sinpi(*x) + cospif(*x) + rsqrt(*x) + rsqrtf(*x); }
END
  cat >main.cu <<'END'
#include "kernel.cuh"
#include <cstdio>
#include <string>
int main(int count, char**) {
  if (count > 9) turn<<<1, 1>>>(static_cast<double*>(nullptr));
  const double three = std::sqrt(double(count)) + sinpi(count / 2.0) + rsqrt(double(count));
  int runtime = CUDART_VERSION;
  cudaRuntimeGetVersion(&runtime);
  std::puts((std::to_string(runtime) + " gcc " + std::to_string(__GNUC__) + " " + std::to_string(std::lround(three))).c_str());
}
END
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(p CUDA CXX)' 'find_package(CUDAToolkit REQUIRED)' \
    'add_executable(alone main.cu)' 'add_executable(mixed main.cu other.cpp)' \
    'target_link_libraries(mixed CUDA::cudart)' >CMakeLists.txt
  echo 'int other() { return __GNUC__; }' >other.cpp
  # shellcheck disable=SC2016 # for make
  printf 'made: main.cu\n\t$(CUDA_HOME)/bin/nvcc -c main.cu\n\t$(CUDA_HOME)/bin/nvcc -cudart shared main.o -o $@\n' >Makefile
}

# Builds it by hand, with make and with CMake, and prints each different line that the programs print. TARGETS names
# CMake's.
build_in_every_way() {
  local targets program
  read -ra targets <<<"${TARGETS:-alone mixed}"
  { nvcc main.cu -o direct && make -B && cmake -S . -B "build-$$" && cmake --build "build-$$" -t "${targets[@]}"; } >&2 || return
  for program in direct made "${targets[@]/#/build-$$/}"; do
    "./$program" || echo 'did not run'
  done | sort -u
}
export -f build_in_every_way
