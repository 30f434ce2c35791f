irfarm_compiler_library(schedule SOURCES lifetimes.cpp order.cpp)
