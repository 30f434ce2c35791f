file(GLOB families CONFIGURE_DEPENDS families/*.cpp)

irfarm_library(generate
  SOURCES generate.cpp registry.cpp writer.cpp ${families}
          reference/dense.cpp reference/element_type.cpp reference/lanes.cpp
          reference/mismatch.cpp reference/npy.cpp tensors/evaluate.cpp tensors/plan.cpp tensors/print.cpp
  PRIVATE irfarm_support)
irfarm_test(generate
  SOURCES generate_test.cpp tools_test.cpp reference/mismatch_test.cpp tensors/tensors_test.cpp
  LINK irfarm_generate irfarm_support)
irfarm_benchmark(generate
  SOURCES generate_benchmark.cpp
  LINK irfarm_generate irfarm_support benchmark::benchmark)
irfarm_fuzzer(reference reference/npy_fuzzer.cpp irfarm_generate irfarm_support)
