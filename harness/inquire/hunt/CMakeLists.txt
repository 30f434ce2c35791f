irfarm_library(hunt PUBLIC irfarm_probe PRIVATE irfarm_store nlohmann_json::nlohmann_json)
irfarm_test(hunt SOURCES hunt_test.cpp LINK irfarm_hunt)
