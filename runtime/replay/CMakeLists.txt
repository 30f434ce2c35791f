find_package(nlohmann_json REQUIRED)

add_executable(irfarm-replay EXCLUDE_FROM_ALL replay.cpp)
target_link_libraries(irfarm-replay PRIVATE irfarm_run nlohmann_json::nlohmann_json fmt::fmt)
target_compile_options(irfarm-replay PRIVATE -O0)
set_target_properties(irfarm-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${IRFARM_BIN_DIR}")

if(IRFARM_BUILD_TESTS)
  add_dependencies(irfarm_tests irfarm-replay)
endif()
