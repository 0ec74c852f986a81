goodput_library(support HEADERS json PUBLIC goodput::json Threads::Threads PRIVATE fmt::fmt)

# One file alone knows where the checkout is, so that ccache can share the others between clones.
set_source_files_properties(
  paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")
goodput_optimise_lightly(goodput_support)
