irfarm_compiler_library(dispatch SOURCES dispatch.cpp decompose.cpp fuse.cpp host_ops.cpp outline.cpp
                                         reductions.cpp shapes.cpp
                        PUBLIC irfarm_module PRIVATE irfarm_deabstract MLIRAffineUtils MLIRTransformUtils)
