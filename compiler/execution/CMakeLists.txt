file(GLOB subjects CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.py)
list(TRANSFORM subjects REPLACE "_test.py$" "")
foreach(subject IN LISTS subjects)
  add_test(NAME execution.${subject} COMMAND "${IRFARM_NUMPY_PYTHON}" -B -m unittest ${subject}_test
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(execution.${subject} PROPERTIES
                       ENVIRONMENT "IRFARM_BIN_DIR=${IRFARM_BIN_DIR};OPENBLAS_NUM_THREADS=1")
endforeach()
