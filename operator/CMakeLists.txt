find_package(prometheus-cpp REQUIRED)

goodput_library(operator HEADERS json
  PUBLIC goodput::base goodput::controllers goodput::https_server goodput::pki fmt::fmt
         spdlog::spdlog
  PRIVATE absl::strings CLI11::CLI11 prometheus-cpp::core)
target_compile_definitions(goodput_operator PRIVATE GOODPUT_VERSION="${PROJECT_VERSION}")

goodput_program(goodput-operator HEADERS json LIBRARIES goodput::operator)
goodput_optimise_lightly(goodput_operator goodput-operator)
