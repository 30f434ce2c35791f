irfarm_tablegen(irfarm_dialect_tables irf.td
  irf_dialect.h.inc -gen-dialect-decls irf_dialect.cpp.inc -gen-dialect-defs
  irf_ops.h.inc -gen-op-decls irf_ops.cpp.inc -gen-op-defs)
irfarm_compiler_library(dialect SOURCES irf.cpp)
add_dependencies(irfarm_dialect irfarm_dialect_tables)
