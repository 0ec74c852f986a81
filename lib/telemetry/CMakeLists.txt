goodput_library(telemetry
  PUBLIC goodput::model goodput::http_client goodput::json
  PRIVATE goodput::settings fmt::fmt spdlog::spdlog)
