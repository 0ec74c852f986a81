goodput_program(guest-trainer SOURCES guest/trainer.cpp
                LIBRARIES goodput::base goodput::http_server fmt::fmt)
goodput_program(guest-gpu-exporter SOURCES guest/gpu_exporter.cpp
                LIBRARIES goodput::base goodput::http_server fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
goodput_test(node WHOLE SOURCES ${sources} LIBRARIES goodput::rig fmt::fmt
             PROGRAMS goodput-operator kubectl-goodput guest-trainer guest-gpu-exporter)

# One process, so that one boot serves every test. The guest needs a core to itself, and the control plane another.
add_test(NAME node COMMAND node_test)
set_tests_properties(node PROPERTIES LABELS node RUN_SERIAL ON TIMEOUT 2400
                     SKIP_REGULAR_EXPRESSION "needs Debian on x86-64")
