# The real agent, and a real kernel to run it on, for tests and benchmarks.
goodput_library(rig SOURCES agent_client.cpp
  PUBLIC goodput::support goodput::http_client PRIVATE fmt::fmt)
