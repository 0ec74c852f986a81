goodput_library(fleet
  PUBLIC goodput::support goodput::kube goodput::http_server
  PRIVATE fmt::fmt)
# It mostly builds JSON, which is slow to optimise and gains nothing from it here.
target_compile_options(goodput_fleet PRIVATE -O0)
set_source_files_properties(pages.cpp simulation.cpp PROPERTIES COMPILE_OPTIONS -O2)
