find_package(Kokkos REQUIRED)

irfarm_library(devices SOURCES cpu_features.cpp device.cpp host_device.cpp kernel_library.cpp
               PUBLIC irfarm_module PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
if(Kokkos_LIBRARIES MATCHES "trilinos_kokkoscore")
  # Debian's Trilinos package has a Kokkos::kokkos target that names a missing folder.
  target_include_directories(irfarm_devices SYSTEM PRIVATE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(irfarm_devices PRIVATE trilinos_kokkoscore)
else()
  target_link_libraries(irfarm_devices PRIVATE Kokkos::kokkos)
endif()

irfarm_test(devices SOURCES devices_test.cpp LINK irfarm_devices)
