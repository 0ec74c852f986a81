# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# GCC 12's std::stable_sort uses a function of its own that it has deprecated.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# GCC takes each file of a unity build for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Paths in failure messages are relative, so that ccache serves one clone from another's build.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC runs a tenth faster if it collects no garbage below a GiB.
  add_compile_options(--param=ggc-min-heapsize=1048576 -fpch-preprocess)
else()
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Without these, ccache passes over whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

set(GOODPUT_SANITIZE "" CACHE STRING "With Clang: address, which has UBSan too, or thread")
if(GOODPUT_SANITIZE)
  set(sanitizers ${GOODPUT_SANITIZE})
  if(GOODPUT_SANITIZE STREQUAL address)
    # libFuzzer's counters cost little, and spare it a build of its own.
    set(sanitizers address,undefined,fuzzer-no-link)
  endif()
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -O0 -gline-tables-only
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${sanitizers})
  add_library(fmt_for_clang STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_for_clang.cpp)
  target_link_libraries(fmt_for_clang PRIVATE fmt)
  target_compile_options(fmt_for_clang PRIVATE -fPIC)
  link_libraries(fmt_for_clang)
endif()
