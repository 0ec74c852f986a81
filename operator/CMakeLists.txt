find_package(prometheus-cpp REQUIRED)

goodput_library(operator HEADERS json
  PUBLIC goodput::controllers goodput::https_server fmt::fmt spdlog::spdlog
  PRIVATE CLI11::CLI11 prometheus-cpp::core)
target_compile_definitions(goodput_operator PRIVATE GOODPUT_VERSION="${PROJECT_VERSION}")

goodput_program(goodput-operator HEADERS json LIBRARIES goodput::operator)
