irfarm_library(nightly PUBLIC irfarm_bisect irfarm_history)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulated_nights SOURCES simulated_nights.cpp PUBLIC irfarm_nightly irfarm_simulated_lab)
  set_target_properties(irfarm_simulated_nights PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
irfarm_test(nightly SOURCES nights_test.cpp LINK irfarm_simulated_nights)
irfarm_benchmark(nights SOURCES nights_benchmark.cpp LINK irfarm_simulated_nights)
