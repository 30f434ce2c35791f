irfarm_library(shrink PUBLIC irfarm_ab PRIVATE irfarm_farm irfarm_generate irfarm_measure)
irfarm_test(shrink SOURCES repeats_test.cpp shrink_test.cpp LINK irfarm_shrink irfarm_generate)
