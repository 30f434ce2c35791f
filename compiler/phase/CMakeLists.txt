irfarm_library(phase SOURCES metrics.cpp options.cpp PRIVATE irfarm_mlir)
