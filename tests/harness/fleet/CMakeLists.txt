# Apart and optimised: the linker would give a benchmark the other's unoptimised templates.
goodput_library(hardware SOURCES pages.cpp simulation.cpp PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(pages|simulation)\\.cpp$")
goodput_library(fleet HEADERS test SOURCES ${sources}
  PUBLIC goodput::hardware goodput::support goodput::kube goodput::http_server
  PRIVATE fmt::fmt)
