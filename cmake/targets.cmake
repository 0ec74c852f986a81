# Adds each folder under `parent` that has a CMakeLists.txt.
function(goodput_add_folders parent)
  cmake_parse_arguments(ARG "" "" "EXCEPT" ${ARGN})
  set(root ${CMAKE_CURRENT_SOURCE_DIR}/${parent})
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    if(NOT folder IN_LIST ARG_EXCEPT)
      add_subdirectory(${parent}/${folder})
    endif()
  endforeach()
endfunction()

# The given SOURCES, or else every .cpp under the current folder, but for main.cpp and for
# subfolders that are targets of their own.
macro(_goodput_sources)
  file(GLOB nested RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM nested REPLACE "/CMakeLists.txt" "")
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    list(FILTER ARG_SOURCES EXCLUDE REGEX "(^|/)main\\.cpp$")
    foreach(folder IN LISTS nested)
      list(FILTER ARG_SOURCES EXCLUDE REGEX "^${folder}/")
    endforeach()
  endif()
endmacro()

# Optimising tests costs more time than it saves. GoogleTest's definition must be on all that share
# its precompiled header.
function(_goodput_unoptimised target)
  target_compile_options(${target} PRIVATE -O0)
  target_compile_definitions(${target} PRIVATE GTEST_HAS_PTHREAD=1)
endfunction()

# For code that mostly waits for the network. -O1 compiles a fifth faster than -O2.
function(goodput_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()

# Compiles a target as one unit, since most of a file's time goes on the templates that its
# neighbours use too. A name that is private to a file must so be unique in its library. With
# -DGOODPUT_UNITY=OFF each file is compiled alone, which suits editors and small edits.
# `headers` is the set to precompile: standard (the default), json, or test, which is unoptimised.
function(_goodput_compile target headers)
  if(NOT headers)
    set(headers standard)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GOODPUT_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_precompile_headers(${target} REUSE_FROM goodput_headers_${headers})
  if(headers STREQUAL test)
    _goodput_unoptimised(${target})
  endif()
endfunction()

# A library whose headers are included as "FOLDER/header.h", or by their path under lib. Each has an
# include root of its own, holding links to its headers alone, so including a header of a library
# that is not linked fails to compile.
function(goodput_library name)
  cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  _goodput_sources()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/lib ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^\\.\\./")
    cmake_path(GET folder FILENAME folder)
  endif()
  set(root ${CMAKE_BINARY_DIR}/include/${name})
  file(REMOVE_RECURSE ${root})
  if(nested)
    file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
    list(REMOVE_ITEM entries ${nested})
    file(MAKE_DIRECTORY ${root}/${folder})
    foreach(entry IN LISTS entries)
      file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${root}/${folder}/${entry} SYMBOLIC)
    endforeach()
  else()
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/${parent})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  endif()

  if(ARG_SOURCES)
    add_library(goodput_${name} STATIC ${ARG_SOURCES})
    _goodput_compile(goodput_${name} "${ARG_HEADERS}")
    target_include_directories(goodput_${name} PUBLIC ${root})
    target_link_libraries(goodput_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  else()
    add_library(goodput_${name} INTERFACE)
    target_include_directories(goodput_${name} INTERFACE ${root})
    target_link_libraries(goodput_${name} INTERFACE ${ARG_PUBLIC})
  endif()
  add_library(goodput::${name} ALIAS goodput_${name})
endfunction()

# A program in build/bin, from the current folder's main.cpp unless SOURCES says otherwise.
function(goodput_program name)
  cmake_parse_arguments(ARG "" "HEADERS" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES main.cpp)
  endif()
  add_executable(${name} ${ARG_SOURCES})
  _goodput_compile(${name} "${ARG_HEADERS}")
  target_compile_definitions(${name} PRIVATE GOODPUT_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
endfunction()

# A GoogleTest program in build/tests. CTest runs each of its tests in a process of its own.
# PROGRAMS are the programs that the tests start. With WHOLE, the caller adds the program to CTest.
function(goodput_test name)
  cmake_parse_arguments(ARG "WHOLE" "" "SOURCES;LIBRARIES;PROGRAMS" ${ARGN})
  _goodput_sources()
  add_executable(${name}_test ${ARG_SOURCES})
  _goodput_compile(${name}_test test)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(ARG_PROGRAMS)
    add_dependencies(${name}_test ${ARG_PROGRAMS})
  endif()
  if(NOT ARG_WHOLE)
    gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS ${name})
  endif()
endfunction()
