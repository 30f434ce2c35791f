find_package(Iconv REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

irfarm_library(suite
  SOURCES bounded_file.cpp build_section.cpp command_checks.cpp compile_commands.cpp document.cpp
          encoding.cpp glob.cpp input_files.cpp measure_section.cpp nightly_section.cpp problems.cpp
          precompiled_headers.cpp quantities.cpp shell_words.cpp starter.cpp subject_section.cpp suite.cpp table.cpp
          toml_limits.cpp variables.cpp workload_section.cpp
  PUBLIC irfarm_judge irfarm_support
  PRIVATE irfarm_generate Iconv::Iconv irfarm_phases tomlplusplus::tomlplusplus)
irfarm_test(suite
  SOURCES diagnostics_test.cpp input_files_test.cpp limits_test.cpp quantities_test.cpp
          suite_test.cpp variables_test.cpp
  LINK irfarm_suite)
irfarm_fuzzer(commands compile_commands_fuzzer.cpp irfarm_suite)
