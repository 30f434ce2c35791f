irfarm_registry(formats)
irfarm_library(readers PRIVATE irfarm_support nlohmann_json::nlohmann_json)
irfarm_test(readers SOURCES readers_test.cpp real_tools_test.cpp time_reports_test.cpp LINK irfarm_readers irfarm_support)
irfarm_fuzzer(phases phases_fuzzer.cpp irfarm_readers irfarm_support)
