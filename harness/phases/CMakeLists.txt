irfarm_library(phases
  SOURCES google_benchmark.cpp irfarm_metrics.cpp json_input.cpp mlir_timing.cpp report_builder.cpp
          time_trace.cpp
  PRIVATE irfarm_support nlohmann_json::nlohmann_json)
irfarm_test(phases SOURCES phases_test.cpp real_tools_test.cpp LINK irfarm_phases irfarm_support)
irfarm_fuzzer(phases phases_fuzzer.cpp irfarm_phases irfarm_support)
