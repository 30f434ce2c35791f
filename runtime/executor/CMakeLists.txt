irfarm_library(executor SOURCES executor.cpp scalar_ops.cpp tensor_store.cpp
               PUBLIC irfarm_devices irfarm_npy PRIVATE fmt::fmt)
irfarm_test(executor SOURCES executor_test.cpp LINK irfarm_executor)
