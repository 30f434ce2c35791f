pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)

irfarm_library(profiler
  SOURCES classes.cpp elf_file.cpp function_names.cpp naming.cpp perf_sampling.cpp ptrace_sampling.cpp
          recording.cpp
  PUBLIC irfarm_support PkgConfig::LIBDW)
irfarm_tool(irfarm-profiler SOURCES main.cpp LINK irfarm_profiler)
irfarm_test(profiler SOURCES function_names_test.cpp LINK irfarm_profiler)
irfarm_fuzzer(elf elf_fuzzer.cpp irfarm_profiler)
