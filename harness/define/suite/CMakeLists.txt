find_package(tomlplusplus 3.3 REQUIRED)

irfarm_library(suite PUBLIC irfarm_judge irfarm_readers irfarm_support
  PRIVATE irfarm_generate tomlplusplus::tomlplusplus)
irfarm_test(suite
  SOURCES diagnostics_test.cpp input_files_test.cpp limits_test.cpp
          suite_test.cpp variables_test.cpp
  LINK irfarm_suite)
irfarm_fuzzer(commands compile_commands_fuzzer.cpp irfarm_suite)
