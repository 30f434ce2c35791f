block()
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
endblock()

irfarm_library(simt
  SOURCES fibers.cpp kernel_library.cpp simt_machine.cpp simt_memory.cpp
  PUBLIC irfarm_module PRIVATE Boost::context fmt::fmt ${CMAKE_DL_LIBS})

irfarm_library(devices
  SOURCES cpu_features.cpp cuda_device.cpp cuda_driver.cpp cuda_kernels.cpp cuda_memory.cpp
          cuda_timeline.cpp device.cpp gpu_launch.cpp simt_device.cpp
  PUBLIC irfarm_module PRIVATE irfarm_simt fmt::fmt ${CMAKE_DL_LIBS})
irfarm_kokkos_source(irfarm_devices host_device.cpp irfarm_module)

irfarm_test(devices SOURCES devices_test.cpp LINK irfarm_devices)
if(IRFARM_BUILD_TESTS)
  add_subdirectory(fake_cuda)
  if(IRFARM_CUDA_INCLUDE_DIR)
    target_sources(devices_test PRIVATE cuda_api_test.cpp)
    target_include_directories(devices_test SYSTEM PRIVATE "${IRFARM_CUDA_INCLUDE_DIR}")
  endif()
endif()
