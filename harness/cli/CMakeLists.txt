find_package(CLI11 REQUIRED)

irfarm_tool(irfarm
  SOURCES command_line.cpp complete.cpp job_options.cpp main.cpp store_options.cpp tool_options.cpp
          shrink_options.cpp
  LINK irfarm_commands CLI11::CLI11)
add_dependencies(irfarm irfarm-launcher irfarm-profiler)

if(IRFARM_BUILD_TESTS)
  irfarm_find_python(IRFARM_PYTEST_PYTHON "h5py, pytest, yaml")

  file(GLOB files CONFIGURE_DEPENDS tests/test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    # Without such a Python the test fails, and names what it lacks; the build does not need one.
    add_test(NAME cli.${name}
      COMMAND $<IF:$<BOOL:${IRFARM_PYTEST_PYTHON}>,${IRFARM_PYTEST_PYTHON},python3> -B -m pytest -q
              -p no:cacheprovider "${file}")
    # Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
    set_tests_properties(cli.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
      "IRFARM_BIN_DIR=${IRFARM_BIN_DIR};IRFARM_SANITIZE=${IRFARM_SANITIZE};LSAN_OPTIONS=detect_leaks=0")
  endforeach()
endif()
