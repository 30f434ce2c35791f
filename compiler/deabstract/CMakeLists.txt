irfarm_compiler_library(deabstract
  SOURCES accesses.cpp core_ops.cpp deabstract.cpp definitions.cpp dominance.cpp flatten.cpp
          inline.cpp legacy_scan.cpp promote.cpp rebuild.cpp simplify.cpp split_memory.cpp survey.cpp
  PRIVATE MLIRAffineUtils)
