find_package(nlohmann_json REQUIRED)

irfarm_benchmark(phases SOURCES phases_benchmark.cpp
  LINK irfarm_generate irfarm_support nlohmann_json::nlohmann_json benchmark::benchmark)
if(TARGET phases_benchmark)
  add_dependencies(phases_benchmark irfarm-compile)
  target_compile_definitions(phases_benchmark PRIVATE IRFARM_BIN_DIR="${IRFARM_BIN_DIR}")
endif()

# The second is for scripts/gpu-check, which takes it to another processor.
if(IRFARM_BUILD_TESTS)
  foreach(name reductions portable_reductions)
    irfarm_benchmark(${name} SOURCES reductions_benchmark.cpp
                     LINK irfarm_devices fmt::fmt ${CMAKE_DL_LIBS})
    irfarm_kokkos_source(${name}_benchmark reductions_kokkos.cpp)
    add_dependencies(irfarm_tests ${name}_benchmark)
  endforeach()
  set_target_properties(portable_reductions_benchmark PROPERTIES OUTPUT_NAME reductions_benchmark
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks/portable")
  # What irfarm-compile allows itself: this processor's instructions, and sums in any order.
  target_compile_options(reductions_benchmark_kokkos PRIVATE
                         -O3 -march=native -fassociative-math -fno-signed-zeros -fno-trapping-math)
endif()

# CUB is tuned for each generation of GPU, and building them all is slow, so nothing depends on it.
add_custom_target(irfarm_cub)
if(IRFARM_NVCC)
  add_custom_command(OUTPUT reductions_cub.so DEPENDS reductions_cub.cu reductions.h
    COMMAND "${IRFARM_NVCC}" -std=c++17 -O2 -arch=all-major -shared -Xcompiler -fPIC
            "-I${PROJECT_SOURCE_DIR}" "-L${IRFARM_CUDA_ROOT}/lib" -o reductions_cub.so
            "${CMAKE_CURRENT_SOURCE_DIR}/reductions_cub.cu")
  target_sources(irfarm_cub PRIVATE reductions_cub.so)
endif()
