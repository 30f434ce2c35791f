irfarm_compiler_library(deabstract SOURCES inline.cpp simplify.cpp PRIVATE MLIRTransformUtils)
