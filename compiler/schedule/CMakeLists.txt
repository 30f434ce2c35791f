add_subdirectory(core)

irfarm_compiler_library(schedule
  SOURCES block_problem.cpp call_order.cpp checker.cpp cost_model.cpp legacy_loops.cpp lifetimes.cpp
          paired_blocks.cpp plan.cpp profile.cpp program.cpp schedule.cpp
  PRIVATE irfarm_deabstract irfarm_schedule_core)

irfarm_test(scheduler SOURCES scheduler_test.cpp
  LINK irfarm_schedule irfarm_schedule_testing MLIRParser)
