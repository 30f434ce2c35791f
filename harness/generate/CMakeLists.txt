file(GLOB families CONFIGURE_DEPENDS families/*.cpp)

irfarm_library(generate
  SOURCES generate.cpp registry.cpp writer.cpp ${families}
          reference/dense.cpp reference/element_type.cpp reference/mismatch.cpp reference/npy.cpp
          tensors/evaluate.cpp tensors/plan.cpp tensors/print.cpp
  PRIVATE irfarm_support)
