irfarm_library(schedule_core
  SOURCES frugal_order.cpp list_scheduler.cpp problem.cpp repair.cpp simulator.cpp solver.cpp)

if(IRFARM_BUILD_TESTS)
  irfarm_library(schedule_testing SOURCES random_problems.cpp PUBLIC irfarm_schedule_core)
  set_target_properties(irfarm_schedule_testing PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
irfarm_benchmark(schedule_quality SOURCES quality_benchmark.cpp LINK irfarm_schedule_testing)
