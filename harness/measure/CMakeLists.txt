pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

irfarm_library(measure
  SOURCES core_claim.cpp environment.cpp footprint.cpp fresh_copies.cpp gpus.cpp groundwork.cpp
          inputs.cpp node.cpp page_cache.cpp pair_runner.cpp program_watch.cpp readings.cpp
          reproduce.cpp sampler.cpp workbench.cpp
  PUBLIC irfarm_launcher irfarm_plan
  PRIVATE irfarm_phases PkgConfig::HWLOC)
