goodput_program(goodput-demo SOURCES main.cpp stage.cpp LIBRARIES goodput::fleet fmt::fmt)
set_target_properties(goodput-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
add_dependencies(goodput-demo goodput-operator)

# Each step waits for what it narrates, so the demo is a test as well.
add_test(NAME demo COMMAND goodput-demo)
set_tests_properties(demo PROPERTIES TIMEOUT 600 LABELS e2e)
