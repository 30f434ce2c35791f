find_package(CLI11 REQUIRED)

irfarm_tool(irfarm
  SOURCES ab.cpp acknowledge.cpp bisect.cpp compare.cpp doctor.cpp env.cpp generate.cpp history.cpp
          init.cpp job.cpp list.cpp main.cpp mpirun.cpp nightly.cpp output.cpp rank_reports.cpp
          run.cpp shell_line.cpp submit.cpp verdict.cpp
          export.cpp import.cpp
          command_line.cpp complete.cpp job_options.cpp store_options.cpp tool_options.cpp
  LINK irfarm_cluster irfarm_exchange irfarm_gate irfarm_html irfarm_nightly irfarm_report CLI11::CLI11)
target_compile_definitions(irfarm PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
add_dependencies(irfarm irfarm-launcher)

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
    set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT
      "IRFARM_BIN_DIR=${IRFARM_BIN_DIR};IRFARM_SANITIZE=${IRFARM_SANITIZE};LSAN_OPTIONS=detect_leaks=0")
  endforeach()
endif()
