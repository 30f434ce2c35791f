# Build settings, and the functions that each folder declares its targets with.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(IRFARM_BIN_DIR "${PROJECT_BINARY_DIR}/bin")

find_program(IRFARM_CCACHE ccache)
if(IRFARM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The base folder lets checkouts share what uses no precompiled header, whose path is hashed. The
  # sloppiness lets the rest be cached at all.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
      "CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime"
      "${IRFARM_CCACHE}")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=lld IRFARM_HAS_LLD)
  if(IRFARM_HAS_LLD)
    add_link_options(-fuse-ld=lld)
  endif()
endif()
add_link_options(LINKER:--as-needed)

if(IRFARM_SANITIZE)
  add_compile_options(-fsanitize=${IRFARM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IRFARM_SANITIZE})
endif()

add_library(irfarm_options INTERFACE)
target_include_directories(irfarm_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_include_directories(irfarm_options SYSTEM INTERFACE "${PROJECT_BINARY_DIR}")
target_compile_options(irfarm_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                       $<$<BOOL:${IRFARM_WERROR}>:-Werror>)

find_package(fmt 9 REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # It moved fmt::join out of format.h, and later fmt::format out of core.h. A build against an
  # older one cannot tell which files lack an include.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/ranges.h")
endif()

if(IRFARM_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(benchmark REQUIRED)
  include(GoogleTest)
  add_library(irfarm_no_skips OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/no_skips.cpp")
  target_link_libraries(irfarm_no_skips PRIVATE irfarm_options GTest::gtest)
  add_custom_target(irfarm_tests)
  add_custom_target(irfarm_benchmarks)
endif()

function(irfarm_has_modules result python)
  execute_process(COMMAND "${python}" -c "import ${modules}" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# irfarm_find_python(VARIABLE "MODULE, ..." [REQUIRED]) finds a python3 that can import them.
function(irfarm_find_python variable modules)
  find_program(${variable} python3 VALIDATOR irfarm_has_modules ${ARGN})
endfunction()

# A folder shares precompiled headers by naming their targets in IRFARM_LIBRARY_HEADERS and
# IRFARM_TEST_HEADERS.
function(irfarm_reuse_headers target)
  if(ARGN)
    target_precompile_headers(${target} REUSE_FROM ${ARGN})
    target_link_libraries(${target} PRIVATE fmt::fmt)
  endif()
endfunction()

# irfarm_library(NAME [SOURCES ...] [PUBLIC libs...] [PRIVATE libs...]) makes irfarm_NAME. Without
# SOURCES, it takes the files in and below the folder, except for tests and what only they use.
function(irfarm_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    list(FILTER ARG_SOURCES EXCLUDE REGEX "_(test|benchmark|fuzzer)\\.cpp$|^simulat")
    # A folder below with its own CMakeLists.txt is a library of its own.
    file(GLOB others RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
    foreach(other IN LISTS others)
      cmake_path(GET other PARENT_PATH folder)
      list(FILTER ARG_SOURCES EXCLUDE REGEX "^${folder}/")
    endforeach()
  endif()
  add_library(irfarm_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(irfarm_${name} PUBLIC irfarm_options ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  irfarm_reuse_headers(irfarm_${name} ${IRFARM_LIBRARY_HEADERS})
endfunction()

# irfarm_tool(NAME SOURCES ... LINK libs...) makes bin/NAME, and installs it.
function(irfarm_tool name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE irfarm_options ${ARG_LINK})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${IRFARM_BIN_DIR}")
  irfarm_reuse_headers(${name} ${IRFARM_LIBRARY_HEADERS})
  install(TARGETS ${name})
endfunction()

# irfarm_test(NAME SOURCES ... LINK libs... [TOOLS targets...]) makes the GoogleTest program
# NAME_test, which the irfarm_tests target builds. It finds TOOLS through the macro IRFARM_BIN_DIR.
function(irfarm_test name)
  if(NOT IRFARM_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK;TOOLS" ${ARGN})
  add_executable(${name}_test EXCLUDE_FROM_ALL ${ARG_SOURCES})
  target_link_libraries(${name}_test PRIVATE irfarm_options ${ARG_LINK} GTest::gmock
                        GTest::gtest_main irfarm_no_skips)
  target_compile_definitions(${name}_test PRIVATE IRFARM_BIN_DIR="${IRFARM_BIN_DIR}"
                             IRFARM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising test bodies takes longer than running them.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD OFF)
  irfarm_reuse_headers(${name}_test ${IRFARM_TEST_HEADERS})
  if(ARG_TOOLS)
    add_dependencies(${name}_test ${ARG_TOOLS})
  endif()
  add_dependencies(irfarm_tests ${name}_test)
  gtest_discover_tests(${name}_test TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60)
endfunction()

# irfarm_benchmark(NAME SOURCES ... LINK libs...) makes benchmarks/NAME_benchmark, which the
# irfarm_benchmarks target builds.
function(irfarm_benchmark name)
  if(NOT IRFARM_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_benchmark EXCLUDE_FROM_ALL ${ARG_SOURCES})
  target_link_libraries(${name}_benchmark PRIVATE irfarm_options ${ARG_LINK})
  set_target_properties(${name}_benchmark PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
  add_dependencies(irfarm_benchmarks ${name}_benchmark)
endfunction()

# irfarm_fuzzer(NAME SOURCE libs...) makes fuzzers/NAME in the fuzz preset, which the irfarm_fuzzers
# target builds. Elsewhere it is only compiled, with the tests.
add_custom_target(irfarm_fuzzers)
function(irfarm_fuzzer name source)
  if(IRFARM_SANITIZE MATCHES fuzzer)
    add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${source})
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name}_fuzzer PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzzers")
    add_dependencies(irfarm_fuzzers ${name}_fuzzer)
  elseif(IRFARM_BUILD_TESTS)
    add_library(${name}_fuzzer OBJECT EXCLUDE_FROM_ALL ${source})
    add_dependencies(irfarm_tests ${name}_fuzzer)
  else()
    return()
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE irfarm_options ${ARGN})
  irfarm_reuse_headers(${name}_fuzzer ${IRFARM_LIBRARY_HEADERS})
endfunction()

# irfarm_registry(FOLDER) writes FOLDER.inc, which says IRFARM_EACH(NAME) for each FOLDER/NAME.cpp,
# so that a new file there needs no mention elsewhere.
function(irfarm_registry folder)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" ${folder}/*.cpp)
  list(TRANSFORM files REPLACE "(.*)\\.cpp" "IRFARM_EACH(\\1)\n")
  string(JOIN "" text ${files})
  file(CONFIGURE OUTPUT ${folder}.inc CONTENT "${text}")
endfunction()

# irfarm_rapidjson_source(FILE) marks a file that includes RapidJSON, whose release 1.1.0 adds to a
# null pointer before it first allocates.
function(irfarm_rapidjson_source file)
  if(IRFARM_SANITIZE MATCHES undefined)
    set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
  endif()
endfunction()
