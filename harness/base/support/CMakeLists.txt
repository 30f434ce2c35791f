find_package(RapidJSON REQUIRED CONFIG)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.52)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

irfarm_library(support PUBLIC cereal::cereal fmt::fmt Threads::Threads PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::GLIB PkgConfig::XXHASH)
target_include_directories(irfarm_support SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIRS})
irfarm_rapidjson_source(json_input.cpp)
irfarm_test(support SOURCES process_test.cpp quantities_test.cpp secrets_test.cpp support_test.cpp
  LINK irfarm_support)
