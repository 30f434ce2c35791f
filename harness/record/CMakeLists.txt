irfarm_library(record SOURCES record.cpp PUBLIC irfarm_support nlohmann_json::nlohmann_json)
