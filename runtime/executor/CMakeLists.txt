find_package(nlohmann_json 3.11 REQUIRED)

irfarm_library(executor
  SOURCES collectives.cpp combine.cpp executor.cpp scalar_ops.cpp tensor_store.cpp timeline.cpp
          transfers.cpp
  PUBLIC irfarm_devices irfarm_graph irfarm_npy PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
irfarm_test(executor SOURCES executor_test.cpp LINK irfarm_executor)
