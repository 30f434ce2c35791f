irfarm_compiler_library(verify SOURCES verify.cpp input_language.cpp)
