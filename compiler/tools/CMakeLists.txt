find_package(CLI11 REQUIRED)

irfarm_tool(irfarm-compile SOURCES irfarm_compile.cpp LINK irfarm_pipeline CLI11::CLI11)
irfarm_tool(irfarm-opt SOURCES irfarm_opt.cpp LINK irfarm_passes MLIROptLib MLIRTransforms)
# Rewriting scatters glibc's free lists, which costs a large module more for each op than a small one.
find_package(mimalloc QUIET)
if(mimalloc_FOUND AND NOT IRFARM_SANITIZE)
  target_link_libraries(irfarm-compile PRIVATE mimalloc)
  target_link_libraries(irfarm-opt PRIVATE mimalloc)
endif()
target_precompile_headers(irfarm-opt REUSE_FROM irfarm_dialect)
# Optimising the option parser takes longer than all its runs.
set_source_files_properties(irfarm_compile.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(irfarm-compile PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
