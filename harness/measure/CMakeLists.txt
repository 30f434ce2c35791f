pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

irfarm_library(measure
  SOURCES environment.cpp fresh_copies.cpp gpus.cpp inputs.cpp node.cpp page_cache.cpp readings.cpp
          reproduce.cpp sampler.cpp workbench.cpp
  PUBLIC irfarm_launcher irfarm_plan
  PRIVATE irfarm_phases PkgConfig::HWLOC)
