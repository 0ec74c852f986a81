cmake_minimum_required(VERSION 3.25)
project(goodput VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

option(BUILD_TESTING "Build the tests, the modelled fleet and the benchmarks" ON)
option(GOODPUT_UNITY "Compile each library as one unit" ON)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
include(cmake/precompiled.cmake)

goodput_add_folders(lib)
goodput_add_folders(. EXCEPT tests)
include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  goodput_add_folders(tests)
endif()
