add_library(irfarm_fake_cuda SHARED EXCLUDE_FROM_ALL contexts.cpp kernels.cpp streams.cpp)
target_link_libraries(irfarm_fake_cuda PRIVATE irfarm_simt fmt::fmt)
target_link_options(irfarm_fake_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
set_target_properties(irfarm_fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fake-cuda")
set_target_properties(irfarm_module irfarm_simt PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_dependencies(irfarm_tests irfarm_fake_cuda)
