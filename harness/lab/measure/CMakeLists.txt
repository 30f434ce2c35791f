pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

irfarm_registry(instruments)
irfarm_library(measure PUBLIC irfarm_launcher irfarm_plan
  PRIVATE irfarm_readers PkgConfig::HWLOC)
