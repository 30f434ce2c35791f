irfarm_library(bisect PUBLIC irfarm_lab)
irfarm_test(bisect SOURCES inquiry_test.cpp search_test.cpp touched_test.cpp LINK irfarm_bisect irfarm_simulated_lab)
