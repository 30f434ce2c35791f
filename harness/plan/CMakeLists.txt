irfarm_library(plan SOURCES commands.cpp plan.cpp programs.cpp selection.cpp
  PUBLIC irfarm_generate irfarm_record irfarm_suite)
target_compile_definitions(irfarm_plan PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
