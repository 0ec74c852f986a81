goodput_library(scene HEADERS test SOURCES scene.cpp PUBLIC goodput::fleet PRIVATE fmt::fmt)
add_dependencies(goodput_scene goodput-operator kubectl-goodput)

goodput_test(docs SOURCES terminal.cpp terminal_test.cpp tutorial.cpp tutorial_test.cpp
  LIBRARIES goodput::scene fmt::fmt)

# For scripts/pictures.
goodput_program(status-picture HEADERS test SOURCES main.cpp terminal.cpp
  LIBRARIES goodput::scene fmt::fmt)
set_target_properties(status-picture PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
