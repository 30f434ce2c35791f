irfarm_library(npy SOURCES array.cpp npy.cpp PUBLIC irfarm_module PRIVATE fmt::fmt)
irfarm_test(npy SOURCES npy_test.cpp LINK irfarm_npy)
irfarm_fuzzer(npy npy_fuzzer.cpp irfarm_npy)
