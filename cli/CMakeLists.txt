find_package(yaml-cpp REQUIRED)

# Puts a file's text into the program: `#include "embedded/NAME"` is a string literal.
function(embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} content)
    if(text)
      string(APPEND text "---\n")
    endif()
    string(APPEND text "${content}")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name} CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

file(GLOB definitions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/crds/*.yaml)
embed(crds.yaml ${definitions})
embed(scenario.schema.yaml ${CMAKE_CURRENT_SOURCE_DIR}/simulate/scenario.schema.yaml)
embed(report.css ${CMAKE_CURRENT_SOURCE_DIR}/report/report.css)
embed(report.html ${CMAKE_CURRENT_SOURCE_DIR}/report/report.html)

goodput_library(cli HEADERS json PUBLIC goodput::api goodput::sim goodput::telemetry
                PRIVATE goodput::base fmt::fmt yaml-cpp)
target_include_directories(goodput_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
goodput_program(kubectl-goodput LIBRARIES goodput::cli CLI11::CLI11)
