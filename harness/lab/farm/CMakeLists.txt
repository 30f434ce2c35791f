# The C bindings are enough, and Open MPI 5 has no others.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

irfarm_library(farm PUBLIC irfarm_build irfarm_lab irfarm_probe irfarm_store Threads::Threads
  PRIVATE Boost::headers MPI::MPI_CXX PkgConfig::SODIUM)
target_compile_definitions(irfarm_farm PRIVATE IRFARM_VERSION="${PROJECT_VERSION}" IRFARM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
irfarm_test(farm SOURCES dispatcher_test.cpp LINK irfarm_farm)
irfarm_benchmark(coordinator SOURCES coordinator_benchmark.cpp LINK irfarm_farm)
if(TARGET coordinator_benchmark)
  add_dependencies(coordinator_benchmark irfarm-launcher)
  target_compile_definitions(coordinator_benchmark PRIVATE IRFARM_BIN_DIR="${IRFARM_BIN_DIR}")
endif()
