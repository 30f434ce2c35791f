find_package(nlohmann_json REQUIRED)

irfarm_benchmark(phases SOURCES phases_benchmark.cpp
  LINK irfarm_generate irfarm_support nlohmann_json::nlohmann_json benchmark::benchmark)
if(TARGET phases_benchmark)
  add_dependencies(phases_benchmark irfarm-compile)
  target_compile_definitions(phases_benchmark PRIVATE IRFARM_BIN_DIR="${IRFARM_BIN_DIR}")
endif()
