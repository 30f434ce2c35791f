irfarm_library(generate PRIVATE irfarm_support)
# Each language's file uses the same short names.
set_source_files_properties(shapes/llvm_words.cpp shapes/mlir_words.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
irfarm_test(generate
  SOURCES generate_test.cpp tools_test.cpp reference/mismatch_test.cpp shapes/shapes_test.cpp
          tensors/tensors_test.cpp
  LINK irfarm_generate irfarm_support)
irfarm_benchmark(generate
  SOURCES generate_benchmark.cpp
  LINK irfarm_generate irfarm_support benchmark::benchmark)
irfarm_fuzzer(reference reference/npy_fuzzer.cpp irfarm_generate irfarm_support)
