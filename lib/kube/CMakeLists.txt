find_package(yaml-cpp REQUIRED)

goodput_library(kube HEADERS json
  PUBLIC goodput::http_client goodput::json goodput::settings
  PRIVATE goodput::base absl::strings absl::time fmt::fmt spdlog::spdlog yaml-cpp Threads::Threads)
goodput_optimise_lightly(goodput_kube)
