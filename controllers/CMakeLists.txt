goodput_library(controllers HEADERS json
  PUBLIC goodput::api goodput::kube goodput::model goodput::providers goodput::telemetry
  PRIVATE fmt::fmt spdlog::spdlog)
goodput_optimise_lightly(goodput_controllers)
