# embed(FILE) makes FILE's text available to the sources as a string literal: #include "embedded/NAME.inc".
function(embed file)
  get_filename_component(name "${file}" NAME)
  file(READ "${file}" text)
  set(output "${PROJECT_BINARY_DIR}/generated/embedded/${name}.inc")
  file(WRITE "${output}.new" "R\"embedded(${text})embedded\"\n")
  configure_file("${output}.new" "${output}" COPYONLY) # keeps the time stamp when nothing changed
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endfunction()

# The same for the project's version: #include "embedded/release.inc".
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/release.inc" CONTENT "\"${PROJECT_VERSION}\"\n")
