# Three sets of other people's headers are parsed once each. A source still includes what it uses:
# scripts/lint compiles it without them.

# GCC refuses a precompiled header unless these agree with the source's.
add_compile_definitions($<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_COMPILE_DEFINITIONS>)

function(_goodput_precompile kind)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(goodput_headers_${kind} OBJECT EXCLUDE_FROM_ALL precompiled.cpp)
  list(TRANSFORM ARGN REPLACE ".+" "<\\0>" OUTPUT_VARIABLE headers)
  target_precompile_headers(goodput_headers_${kind} PRIVATE ${headers})
endfunction()

set(standard algorithm array chrono cmath deque filesystem functional list map memory mutex numeric
             optional ranges set span stop_token string thread unordered_map unordered_set variant vector)
_goodput_precompile(standard ${standard})
_goodput_precompile(json ${standard} nlohmann/json.hpp spdlog/spdlog.h)
if(BUILD_TESTING)
  _goodput_precompile(test ${standard} nlohmann/json.hpp fmt/core.h gmock/gmock.h)
  _goodput_unoptimised(goodput_headers_test)
endif()
