irfarm_compiler_library(deabstract SOURCES deabstract.cpp inline.cpp simplify.cpp PRIVATE MLIRTransformUtils)
