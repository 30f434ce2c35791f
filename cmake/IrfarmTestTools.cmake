# Finds what the compiler's tests run on: lit, FileCheck, and a Python that has NumPy.

irfarm_find_python(IRFARM_NUMPY_PYTHON numpy REQUIRED)
find_program(IRFARM_LIT NAMES lit llvm-lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
find_program(IRFARM_FILECHECK FileCheck HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
