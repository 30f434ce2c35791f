irfarm_library(phase SOURCES cuda_toolkit.cpp metrics.cpp options.cpp PRIVATE irfarm_mlir)
foreach(part IRFARM_LIBDEVICE IRFARM_PTXAS)
  set_property(SOURCE cuda_toolkit.cpp APPEND PROPERTY
               COMPILE_DEFINITIONS "${part}=\"$<$<BOOL:${${part}}>:${${part}}>\"")
endforeach()
