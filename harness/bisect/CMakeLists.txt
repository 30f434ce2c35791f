irfarm_library(bisect SOURCES bisect.cpp search.cpp suspects.cpp target.cpp trials.cpp
  PUBLIC irfarm_farm)
irfarm_test(bisect SOURCES search_test.cpp LINK irfarm_bisect)
