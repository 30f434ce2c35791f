irfarm_library(plan PUBLIC irfarm_generate irfarm_model irfarm_suite)
target_compile_definitions(irfarm_plan PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
