goodput_test(agent
  SOURCES agent_test.cpp chart_test.cpp host_test.cpp nvml_test.cpp raid_test.cpp
  LIBRARIES goodput::agent goodput::rig ${CMAKE_DL_LIBS}
  PROGRAMS goodput-agent)

# NVIDIA's header is not ours to ship. scripts/install fetches it where it can.
find_path(NVML_INCLUDE_DIR nvml.h
  PATHS $ENV{XDG_CACHE_HOME}/goodput/nvml $ENV{HOME}/.cache/goodput/nvml /usr/local/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(NVML_INCLUDE_DIR)
  add_library(nvml_stand_in MODULE nvml_stand_in.cpp)
  target_include_directories(nvml_stand_in SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
  set_target_properties(nvml_stand_in PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  if(GOODPUT_SANITIZE)
    # The agent passes NVML's C enums as ints, so that it needs no header.
    target_compile_options(nvml_stand_in PRIVATE -fno-sanitize=function)
  endif()
  add_dependencies(agent_test nvml_stand_in)
endif()
