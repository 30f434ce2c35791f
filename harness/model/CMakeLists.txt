irfarm_library(model PUBLIC irfarm_support nlohmann_json::nlohmann_json)
