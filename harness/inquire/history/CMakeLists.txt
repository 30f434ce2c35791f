irfarm_library(history PUBLIC irfarm_judge irfarm_git irfarm_store PRIVATE Threads::Threads)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulated_store SOURCES simulated_store.cpp PUBLIC irfarm_history irfarm_simulation)
  set_target_properties(irfarm_simulated_store PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
irfarm_test(history SOURCES paired_test.cpp summary_test.cpp unpaired_test.cpp
  LINK irfarm_simulated_store irfarm_report)
irfarm_benchmark(history SOURCES history_benchmark.cpp
  LINK irfarm_simulated_store nlohmann_json::nlohmann_json)
