irfarm_library(cluster PUBLIC irfarm_support
  PRIVATE irfarm_suite)
irfarm_test(cluster SOURCES cluster_test.cpp LINK irfarm_cluster)
irfarm_fuzzer(toml toml_fuzzer.cpp irfarm_cluster irfarm_plan)
