irfarm_compiler_library(dispatch SOURCES decompose.cpp fuse.cpp host_ops.cpp outline.cpp shapes.cpp
                        PUBLIC irfarm_module PRIVATE MLIRAffineUtils MLIRTransformUtils)
