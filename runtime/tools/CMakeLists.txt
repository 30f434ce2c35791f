irfarm_library(run SOURCES run.cpp PUBLIC irfarm_executor PRIVATE fmt::fmt)
irfarm_tool(irfarm-run SOURCES irfarm_run.cpp LINK irfarm_run CLI11::CLI11 fmt::fmt)
# Optimising the option parser takes longer than all its runs.
set_source_files_properties(irfarm_run.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(irfarm-run PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
