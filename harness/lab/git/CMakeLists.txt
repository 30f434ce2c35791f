irfarm_library(git PUBLIC irfarm_support)
irfarm_test(git SOURCES repository_test.cpp LINK irfarm_git)
