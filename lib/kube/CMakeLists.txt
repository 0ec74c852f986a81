find_package(yaml-cpp REQUIRED)

goodput_library(kube
  PUBLIC goodput::http_client goodput::json goodput::settings
  PRIVATE goodput::base fmt::fmt spdlog::spdlog yaml-cpp Threads::Threads)
