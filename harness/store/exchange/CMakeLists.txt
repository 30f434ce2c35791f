find_package(date 3 REQUIRED CONFIG)

irfarm_library(exchange PUBLIC irfarm_judge PRIVATE irfarm_readers date::date Boost::headers)
irfarm_test(exchange SOURCES exchange_test.cpp LINK irfarm_exchange)
irfarm_rapidjson_source(tidy_output.cpp)
irfarm_fuzzer(import import_fuzzer.cpp irfarm_exchange nlohmann_json::nlohmann_json)
