find_package(yaml-cpp REQUIRED)

goodput_library(kube
  PUBLIC goodput::http_client goodput::json
  PRIVATE fmt::fmt spdlog::spdlog yaml-cpp Threads::Threads)
