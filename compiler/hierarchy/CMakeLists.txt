irfarm_compiler_library(hierarchy
  SOURCES budget.cpp hierarchy.cpp inline_instances.cpp lower_modules.cpp path_trie.cpp watches.cpp
  PRIVATE irfarm_verify)
