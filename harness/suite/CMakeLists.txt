find_package(tomlplusplus 3.3 REQUIRED)

irfarm_library(suite
  SOURCES build_section.cpp
          command_checks.cpp compile_commands.cpp document.cpp encoding.cpp glob.cpp input_files.cpp
          measure_section.cpp problems.cpp quantities.cpp shell_words.cpp starter.cpp
          subject_section.cpp suite.cpp table.cpp variables.cpp workload_section.cpp
          nightly_section.cpp
  PUBLIC irfarm_support
  PRIVATE irfarm_generate nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
irfarm_test(suite
  SOURCES diagnostics_test.cpp input_files_test.cpp quantities_test.cpp suite_test.cpp
          variables_test.cpp
  LINK irfarm_suite)
