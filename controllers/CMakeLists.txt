goodput_library(controllers
  PUBLIC goodput::api goodput::kube goodput::model goodput::telemetry
  PRIVATE fmt::fmt spdlog::spdlog)
