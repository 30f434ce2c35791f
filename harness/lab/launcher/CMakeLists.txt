irfarm_library(counters SOURCES counters.cpp PUBLIC irfarm_support)

irfarm_tool(irfarm-launcher
  SOURCES execution.cpp file_watch.cpp filters.cpp gpu_probe.cpp main.cpp process_tree.cpp spawn.cpp
          stopwatch.cpp
  LINK irfarm_counters ${CMAKE_DL_LIBS})

irfarm_library(launcher SOURCES launcher.cpp PUBLIC irfarm_counters)
irfarm_test(launcher SOURCES launcher_test.cpp LINK irfarm_launcher TOOLS irfarm-launcher)
