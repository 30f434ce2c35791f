find_package(Boost 1.74 REQUIRED CONFIG)

irfarm_library(graph SOURCES engine.cpp graph.cpp legacy_cleanup.cpp running.cpp topology.cpp
               PUBLIC irfarm_module Threads::Threads PRIVATE Boost::headers fmt::fmt)
irfarm_test(graph SOURCES graph_test.cpp random_graphs_test.cpp LINK irfarm_graph)

irfarm_benchmark(graph SOURCES graph_benchmark.cpp LINK irfarm_graph benchmark::benchmark)
if(TARGET graph_benchmark)
  find_package(OpenMP QUIET COMPONENTS CXX)
  target_link_libraries(graph_benchmark PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
endif()
