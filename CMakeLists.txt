cmake_minimum_required(VERSION 3.25)
project(irfarm VERSION 0.1.0 LANGUAGES C CXX)

option(IRFARM_HARNESS_ONLY "Build the harness alone, without MLIR or Kokkos" OFF)
option(IRFARM_BUILD_TESTS "Build tests and benchmarks" ON)
option(IRFARM_WERROR "Treat compiler warnings as errors" OFF)
set(IRFARM_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(IrfarmTargets)

add_subdirectory(harness)
if(NOT IRFARM_HARNESS_ONLY)
  include(IrfarmCuda)
  add_subdirectory(runtime)
  add_subdirectory(compiler)
  add_subdirectory(benchmarks)
endif()

install(DIRECTORY configs docs DESTINATION "${CMAKE_INSTALL_DATADIR}/irfarm")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/irfarm")
