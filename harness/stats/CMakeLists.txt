find_package(Boost 1.74 REQUIRED CONFIG)

irfarm_library(stats SOURCES chain.cpp change_points.cpp estimate.cpp rule.cpp scaling.cpp
  PRIVATE Boost::headers)
irfarm_test(stats SOURCES change_points_test.cpp stats_test.cpp
  LINK irfarm_stats irfarm_support nlohmann_json::nlohmann_json)
