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

# The given SOURCES, or else every .cpp under the current folder but main.cpp.
macro(_goodput_sources)
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS *.cpp)
    list(FILTER ARG_SOURCES EXCLUDE REGEX "/main\\.cpp$")
  endif()
endmacro()

# A library whose headers are included as "FOLDER/header.h". Each has an include root of its own,
# holding one link, so including a header of a library that is not linked fails to compile.
function(goodput_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  _goodput_sources()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(root ${CMAKE_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)

  add_library(goodput_${name} STATIC ${ARG_SOURCES})
  add_library(goodput::${name} ALIAS goodput_${name})
  target_include_directories(goodput_${name} PUBLIC ${root})
  target_link_libraries(goodput_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# A program in build/bin, from the current folder's main.cpp unless SOURCES says otherwise.
function(goodput_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES main.cpp)
  endif()
  add_executable(${name} ${ARG_SOURCES})
  target_compile_definitions(${name} PRIVATE GOODPUT_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
endfunction()

# A GoogleTest program in build/tests. CTest runs each of its tests in a process of its own.
# PROGRAMS are the programs that the tests start. With WHOLE, the caller adds the program to CTest.
function(goodput_test name)
  cmake_parse_arguments(ARG "WHOLE" "" "SOURCES;LIBRARIES;PROGRAMS" ${ARGN})
  _goodput_sources()
  add_executable(${name}_test ${ARG_SOURCES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  # Optimising tests costs more time than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(ARG_PROGRAMS)
    add_dependencies(${name}_test ${ARG_PROGRAMS})
  endif()
  if(NOT ARG_WHOLE)
    gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS ${name})
  endif()
endfunction()
