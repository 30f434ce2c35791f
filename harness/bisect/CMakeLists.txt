irfarm_library(bisect SOURCES bisect.cpp farm_trials.cpp inquiry.cpp search.cpp suspects.cpp target.cpp
  PUBLIC irfarm_farm)
irfarm_test(bisect SOURCES search_test.cpp LINK irfarm_bisect)
