irfarm_library(lab PUBLIC irfarm_git irfarm_judge irfarm_plan)

if(IRFARM_BUILD_TESTS)
  irfarm_library(simulated_lab SOURCES simulated_lab.cpp PUBLIC irfarm_lab irfarm_simulation)
  set_target_properties(irfarm_simulated_lab PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
