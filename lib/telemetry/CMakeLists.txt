goodput_library(telemetry HEADERS json
  PUBLIC goodput::model goodput::http_client goodput::json
  PRIVATE goodput::base goodput::settings fmt::fmt spdlog::spdlog)
