# Finds what the compiler's tests run on: lit, FileCheck, and a Python that has NumPy.

function(irfarm_has_numpy result python)
  execute_process(COMMAND "${python}" -c "import numpy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(IRFARM_NUMPY_PYTHON python3 VALIDATOR irfarm_has_numpy REQUIRED)
find_program(IRFARM_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
find_program(IRFARM_FILECHECK FileCheck HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
