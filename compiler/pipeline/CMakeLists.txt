irfarm_compiler_library(passes SOURCES nesting.cpp output.cpp passes.cpp phases.cpp
  PRIVATE irfarm_deabstract irfarm_dispatch irfarm_hierarchy irfarm_schedule irfarm_verify
          MLIRBytecodeReader)
irfarm_compiler_library(pipeline SOURCES pipeline.cpp
  PRIVATE irfarm_codegen irfarm_link irfarm_passes MLIRParser)
