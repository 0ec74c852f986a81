find_package(simdjson REQUIRED)

goodput_library(json PUBLIC nlohmann_json::nlohmann_json PRIVATE simdjson::simdjson)
