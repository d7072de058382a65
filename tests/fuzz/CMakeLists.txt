# A project of its own, because libFuzzer needs clang and the parsers need few of the sources. See `tests/run fuzz`.
cmake_minimum_required(VERSION 3.20)
project(cudaenv_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(nlohmann_json REQUIRED)
set(src "${PROJECT_SOURCE_DIR}/../../src")

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    "-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/ignored.txt" -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(sources
    util/elf util/environment util/error util/files util/fmt_library util/json util/mounts util/process
    util/terminal util/text util/write
    model/component model/request model/selection model/spec model/spec_mistakes model/version
    protocol/install_plan protocol/probe_report lock/artifact_names lock/lock lock/lock_file
    layout/component_files layout/components layout/cudnn_quirks layout/host_parts layout/version_files layout/wheels
    select/pin select/pin_edit select/pin_line select/tuning
    fit/wheel_copies activate/changes activate/list_edit activate/other_tools activate/record activate/switch
    diagnosis/cause diagnosis/cuda_errors diagnosis/fix
    explain/causes explain/log_text explain/messages explain/pattern explain/scanner
    installer/plan/manifest installer/plan/names)
list(TRANSFORM sources REPLACE "(.+)" "${src}/\\1.cpp")
file(GLOB_RECURSE whole_folders "${src}/catalog/*.cpp" "${src}/project/*.cpp")
include("${src}/../cmake/Embed.cmake")
file(GLOB tables "${src}/../data/*.tsv")
foreach(table IN LISTS tables)
  embed("${table}")
endforeach()
add_library(parsers STATIC ${sources} ${whole_folders})
target_include_directories(parsers PUBLIC "${src}" "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(parsers PUBLIC nlohmann_json::nlohmann_json elf yaml)
target_precompile_headers(parsers PRIVATE "${src}/util/precompiled.hpp")
set_source_files_properties("${src}/util/fmt_library.cpp" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS targets)
  get_filename_component(name "${source}" NAME_WE)
  # A target also gets the source of each header that it includes, if the library lacks it.
  file(STRINGS "${source}" own_sources REGEX "^#include \"[a-z_]+/.+\\.hpp\"")
  list(TRANSFORM own_sources REPLACE "^#include \"(.+)\\.hpp\"" "${src}/\\1.cpp")
  list(REMOVE_ITEM own_sources ${sources} ${whole_folders})
  file(GLOB existing_sources "${source}" ${own_sources})
  add_executable(${name} ${existing_sources})
  target_link_libraries(${name} PRIVATE parsers)
  target_precompile_headers(${name} REUSE_FROM parsers)
endforeach()
