irfarm_library(phase SOURCES metrics.cpp PRIVATE irfarm_mlir)
