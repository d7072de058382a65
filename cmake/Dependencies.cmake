find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_package(Elf REQUIRED)
find_package(Yaml REQUIRED)

# cudaenv and the probe may need only glibc at run time, so these two libraries are compiled in from their headers.
add_library(header_libraries INTERFACE)
foreach(library fmt::fmt tomlplusplus::tomlplusplus)
  target_include_directories(header_libraries SYSTEM INTERFACE
                             $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
endforeach()
target_link_libraries(header_libraries INTERFACE nlohmann_json::nlohmann_json)
