# build/bin/bench-NAME, from NAME_bench.cpp. PROGRAMS are the programs that it starts.
function(goodput_bench name)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;PROGRAMS" ${ARGN})
  goodput_program(bench-${name} SOURCES ${name}_bench.cpp LIBRARIES ${ARG_LIBRARIES}
                  goodput::support fmt::fmt)
  if(ARG_PROGRAMS)
    add_dependencies(bench-${name} ${ARG_PROGRAMS})
  endif()
endfunction()

goodput_bench(footprint LIBRARIES goodput::rig)
goodput_bench(mdadm LIBRARIES goodput::rig PROGRAMS goodput-operator)
goodput_bench(reaction LIBRARIES goodput::rig PROGRAMS goodput-operator)
goodput_bench(model LIBRARIES goodput::fleet goodput::telemetry)
goodput_bench(scale LIBRARIES goodput::fleet goodput::api PROGRAMS goodput-operator)
