find_package(CLI11 REQUIRED)

irfarm_tool(irfarm
  SOURCES compare.cpp doctor.cpp generate.cpp init.cpp list.cpp main.cpp mpirun.cpp output.cpp run.cpp
  LINK irfarm_farm irfarm_report CLI11::CLI11)
target_compile_definitions(irfarm PRIVATE IRFARM_VERSION="${PROJECT_VERSION}")
add_dependencies(irfarm irfarm-launcher)
