irfarm_library(stats PRIVATE Boost::headers)
irfarm_test(stats SOURCES change_points_test.cpp stats_test.cpp
  LINK irfarm_stats irfarm_support nlohmann_json::nlohmann_json)
