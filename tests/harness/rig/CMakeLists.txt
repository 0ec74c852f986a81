# The real agent, and a real kernel to run it on, for tests and benchmarks.
goodput_library(rig SOURCES agent_client.cpp agent_cluster.cpp machine.cpp reaction.cpp
  PUBLIC goodput::fleet goodput::http_client PRIVATE fmt::fmt)

find_package(PkgConfig REQUIRED)
pkg_check_modules(FUSE REQUIRED IMPORTED_TARGET fuse3)
goodput_program(guest-bucket SOURCES guest/bucket.cpp LIBRARIES PkgConfig::FUSE)
goodput_program(guest-loader SOURCES guest/loader.cpp LIBRARIES Threads::Threads)
add_dependencies(goodput_rig goodput-agent guest-bucket guest-loader)
