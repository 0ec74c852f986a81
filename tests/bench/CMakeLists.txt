goodput_library(bench SOURCES main.cpp PUBLIC goodput::support fmt::fmt)

# build/bin/bench-NAME, from NAME_bench.cpp. PROGRAMS are the programs that it starts.
function(goodput_bench name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;PROGRAMS" ${ARGN})
  if(ARG_PROGRAMS)
    # What it measures is another process, so it needs no optimising.
    set(headers HEADERS test)
  endif()
  goodput_program(bench-${name} ${headers} SOURCES ${name}_bench.cpp ${ARG_SOURCES}
                  LIBRARIES goodput::bench ${ARG_LIBRARIES})
  if(ARG_PROGRAMS)
    add_dependencies(bench-${name} ${ARG_PROGRAMS})
  endif()
endfunction()

goodput_bench(autoscaler LIBRARIES goodput::fleet PROGRAMS goodput-operator)
goodput_bench(bill LIBRARIES goodput::fleet goodput::api PROGRAMS kubectl-goodput)
goodput_bench(footprint LIBRARIES goodput::rig PROGRAMS goodput-agent)
goodput_bench(gang LIBRARIES goodput::fleet PROGRAMS goodput-operator)
goodput_bench(mdadm LIBRARIES goodput::rig PROGRAMS goodput-operator)
goodput_bench(model LIBRARIES goodput::hardware goodput::telemetry goodput::api)
goodput_bench(queues SOURCES loaded_cluster.cpp LIBRARIES goodput::rig goodput::api
              PROGRAMS goodput-operator)
goodput_bench(reaction LIBRARIES goodput::rig PROGRAMS goodput-operator)
goodput_bench(scale SOURCES loaded_cluster.cpp LIBRARIES goodput::rig goodput::api
              PROGRAMS goodput-operator)
goodput_bench(simulator LIBRARIES goodput::sim)
goodput_bench(traces LIBRARIES goodput::cli goodput::openb)
