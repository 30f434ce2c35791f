irfarm_library(judge PUBLIC irfarm_model irfarm_stats)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulation SOURCES simulation.cpp PUBLIC irfarm_judge)
  set_target_properties(irfarm_simulation PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_definitions(irfarm_simulation
    PRIVATE IRFARM_RECORDED_NOISE="${CMAKE_CURRENT_SOURCE_DIR}/recorded_noise.json")
endif()
irfarm_test(judge SOURCES judge_test.cpp method_test.cpp profile_difference_test.cpp totals_test.cpp
  usual_noise_test.cpp LINK irfarm_simulation)
irfarm_benchmark(verdicts SOURCES verdicts_benchmark.cpp LINK irfarm_simulation)
