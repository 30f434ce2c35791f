irfarm_library(link SOURCES link.cpp ptxas.cpp PUBLIC irfarm_mlir PRIVATE lldELF)
target_include_directories(irfarm_link SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})
