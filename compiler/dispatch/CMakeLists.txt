irfarm_compiler_library(dispatch SOURCES dispatch.cpp decompose.cpp fuse.cpp host_ops.cpp outline.cpp
                                         packing.cpp reductions.cpp shapes.cpp widen.cpp
                        PUBLIC irfarm_module PRIVATE irfarm_deabstract MLIRAffineUtils MLIRTransformUtils)
