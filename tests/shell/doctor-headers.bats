#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
# A cudnn.h that a variable leads to. The real compiler says which one it gets.

load ../support/sandbox
load ../support/fakes
load ../support/doctor

setup() {
  enter_sandbox
  unset C_INCLUDE_PATH CPLUS_INCLUDE_PATH
  OLD=$T/cudnn-8 NEW=$T/cudnn-9
  make_cudnn "$OLD" 8.9.7 12.2 lib
  make_cudnn "$NEW" 9.1.0 12.4 lib
  export LD_LIBRARY_PATH=$NEW/lib
}

# compiler_gets LANGUAGE: prints the major and minor, or nothing.
compiler_gets() {
  printf '#include <cudnn.h>\nCUDNN_MAJOR CUDNN_MINOR\n' | cc -E -P -nostdinc -x "$1" - 2>/dev/null | xargs
}

@test "CPATH leads to the header of another cuDNN than the one that loads" {
  export CPATH=$OLD/include
  assert_equal "$(compiler_gets c)" "8 9"
  examine
  finds cudnn-header-mismatch error "cudnn.h of cuDNN 8.9.7, and the library of 9.1.0" "CPATH leads the compiler to $OLD/include/cudnn.h"
  fix_cures
  assert_equal "$(compiler_gets c)" "9 1"
}

@test "each language's own variable counts, after CPATH" {
  export C_INCLUDE_PATH=$OLD/include CPLUS_INCLUDE_PATH=$OLD/include
  assert_equal "$(compiler_gets c++)" "8 9"
  examine
  finds cudnn-header-mismatch error "CPLUS_INCLUDE_PATH leads" "C_INCLUDE_PATH leads"
  fix_cures
  assert_equal "$(compiler_gets c) $(compiler_gets c++)" "9 1 9 1"
}

@test "the library that is linked counts, though the header's own would load" {
  export CPATH=$OLD/include LD_LIBRARY_PATH=$NEW/lib:$OLD/lib
  examine
  assert_output_lacks cudnn-header-mismatch
  export LIBRARY_PATH=$NEW/lib
  echo 'int main() {}' | cc -x c - -Wl,--no-as-needed -lcudnn -o linked
  readelf -d linked | grep -q 'libcudnn.so.9'
  examine
  finds cudnn-header-mismatch error "LIBRARY_PATH leads the linker to $NEW/lib/libcudnn.so"
}

@test "a later library of the header's major is a warning, and a library with no header drops the entry" {
  make_cudnn "$T/early" 9.0.0 12.3 lib
  rm -r "$NEW/include"
  export CPATH=$T/early/include
  examine
  finds cudnn-header-mismatch warning "cuDNN 9.0.0, and the library of 9.1.0" "unset CPATH"
  fix_cures
}
