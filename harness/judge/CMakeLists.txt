irfarm_library(judge
  SOURCES assessment.cpp benchmarks.cpp case_findings.cpp comparison.cpp duet_check.cpp evidence.cpp
          finding.cpp flakes.cpp ladders.cpp method.cpp notes.cpp sampling.cpp
  PUBLIC irfarm_record irfarm_stats)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulation SOURCES simulation.cpp PUBLIC irfarm_judge)
  set_target_properties(irfarm_simulation PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_definitions(irfarm_simulation
    PRIVATE IRFARM_RECORDED_NOISE="${CMAKE_CURRENT_SOURCE_DIR}/recorded_noise.json")
endif()
irfarm_test(judge SOURCES judge_test.cpp method_test.cpp LINK irfarm_simulation)
irfarm_benchmark(verdicts SOURCES verdicts_benchmark.cpp LINK irfarm_simulation)
