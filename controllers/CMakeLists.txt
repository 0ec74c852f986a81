goodput_library(controllers HEADERS json
  PUBLIC goodput::api goodput::kube goodput::model goodput::providers goodput::telemetry
  PRIVATE fmt::fmt spdlog::spdlog)
