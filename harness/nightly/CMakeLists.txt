# Apart, so that reports need no farm.
irfarm_library(night SOURCES night.cpp PUBLIC irfarm_judge)
irfarm_library(nightly
  SOURCES accounts.cpp branch.cpp debts.cpp ledger.cpp outbox.cpp remembered.cpp state.cpp watch.cpp
  PUBLIC irfarm_bisect irfarm_history irfarm_night)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulated_nights SOURCES simulated_nights.cpp simulated_project.cpp
    PUBLIC irfarm_nightly irfarm_simulation)
  set_target_properties(irfarm_simulated_nights PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
irfarm_test(nightly SOURCES nights_test.cpp LINK irfarm_simulated_nights)
irfarm_benchmark(nights SOURCES nights_benchmark.cpp LINK irfarm_simulated_nights)
