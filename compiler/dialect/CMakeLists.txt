irfarm_compiler_library(dialect SOURCES async.cpp hierarchy.cpp irf.cpp slots.cpp tokens.cpp types.cpp
  PUBLIC MLIRAffineDialect MLIRBufferizationDialect MLIRIndexDialect MLIRUBDialect)
irfarm_tablegen(irfarm_dialect base.td
  dialect.h.inc -gen-dialect-decls dialect.cpp.inc -gen-dialect-defs)
irfarm_tablegen(irfarm_dialect types.td
  types.h.inc -gen-typedef-decls types.cpp.inc -gen-typedef-defs
  enums.h.inc -gen-enum-decls enums.cpp.inc -gen-enum-defs)
irfarm_tablegen(irfarm_dialect labels.td
  labels.h.inc -gen-attrdef-decls labels.cpp.inc -gen-attrdef-defs)
foreach(group async hierarchy irf slots)
  irfarm_tablegen(irfarm_dialect ${group}.td
    ${group}.h.inc -gen-op-decls ${group}.cpp.inc -gen-op-defs)
endforeach()
