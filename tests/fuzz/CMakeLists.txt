goodput_library(fuzz HEADERS test SOURCES targets.cpp files.cpp objects.cpp texts.cpp
  PRIVATE goodput::agent goodput::cli goodput::providers goodput::rpc goodput::support)
goodput_test(fuzz SOURCES mutation_test.cpp LIBRARIES goodput::fuzz)

add_library(goodput_fuzz_entry OBJECT libfuzzer.cpp)
target_link_libraries(goodput_fuzz_entry PUBLIC goodput::fuzz)
if(GOODPUT_SANITIZE STREQUAL address)
  add_executable(goodput-fuzz)
  target_link_libraries(goodput-fuzz PRIVATE goodput_fuzz_entry)
  target_link_options(goodput-fuzz PRIVATE -fsanitize=fuzzer)
endif()
