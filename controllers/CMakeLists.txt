goodput_library(controllers
  PUBLIC goodput::api goodput::kube goodput::model goodput::providers goodput::telemetry
  PRIVATE fmt::fmt spdlog::spdlog)
