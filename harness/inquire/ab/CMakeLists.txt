irfarm_library(ab PUBLIC irfarm_lab)
irfarm_test(ab SOURCES ab_test.cpp LINK irfarm_ab irfarm_simulated_lab)
