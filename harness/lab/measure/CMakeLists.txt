pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

irfarm_registry(instruments)
irfarm_library(measure PUBLIC irfarm_launcher irfarm_plan
  PRIVATE irfarm_readers PkgConfig::HWLOC)
irfarm_test(measure SOURCES fresh_copies_test.cpp page_cache_test.cpp LINK irfarm_measure)
