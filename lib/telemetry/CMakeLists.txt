goodput_library(telemetry
  PUBLIC goodput::model goodput::http_client goodput::json
  PRIVATE goodput::kube fmt::fmt spdlog::spdlog)
