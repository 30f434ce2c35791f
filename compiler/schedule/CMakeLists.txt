irfarm_compiler_library(schedule SOURCES schedule.cpp lifetimes.cpp order.cpp)
