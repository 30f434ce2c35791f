pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

irfarm_library(support SOURCES files.cpp hash.cpp output_file.cpp path_sets.cpp process.cpp secrets.cpp text.cpp
               PUBLIC fmt::fmt PRIVATE PkgConfig::XXHASH)
irfarm_test(support SOURCES process_test.cpp secrets_test.cpp support_test.cpp LINK irfarm_support)
