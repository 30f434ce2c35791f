find_package(date 3 REQUIRED CONFIG)

irfarm_library(exchange PUBLIC irfarm_judge PRIVATE irfarm_readers date::date Boost::headers)
irfarm_test(exchange SOURCES exchange_test.cpp LINK irfarm_exchange)
irfarm_rapidjson_source(tidy_output.cpp)
irfarm_fuzzer(import import_fuzzer.cpp irfarm_exchange nlohmann_json::nlohmann_json)
# When a time does not parse, date 3.0.1 still rounds the seconds that it never set.
set_source_files_properties(dates.cpp PROPERTIES COMPILE_OPTIONS -ftrivial-auto-var-init=zero)
