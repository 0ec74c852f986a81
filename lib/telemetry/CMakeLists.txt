goodput_library(telemetry
  PUBLIC goodput::model goodput::http_client goodput::json
  PRIVATE fmt::fmt spdlog::spdlog)
