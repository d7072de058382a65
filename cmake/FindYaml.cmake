# Defines Yaml::Yaml, from libyaml's static archive where the distribution ships one. Sets Yaml_IS_STATIC.
find_path(Yaml_INCLUDE_DIR yaml.h)
find_library(Yaml_LIBRARY NAMES libyaml.a yaml)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Yaml REQUIRED_VARS Yaml_LIBRARY Yaml_INCLUDE_DIR)

add_library(Yaml::Yaml UNKNOWN IMPORTED)
set_target_properties(Yaml::Yaml PROPERTIES IMPORTED_LOCATION "${Yaml_LIBRARY}"
                                            INTERFACE_INCLUDE_DIRECTORIES "${Yaml_INCLUDE_DIR}")
if(Yaml_LIBRARY MATCHES "\\.a$")
  set(Yaml_IS_STATIC ON)
endif()
