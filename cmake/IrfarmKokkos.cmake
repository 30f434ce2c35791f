# Finds Kokkos. With its CUDA back end, what is compiled against it goes through nvcc, so only the
# files that include it are.

find_package(Kokkos REQUIRED)

add_library(irfarm_kokkos INTERFACE)
if(Kokkos_LIBRARIES MATCHES "trilinos_kokkoscore")
  # Debian's Trilinos package has a Kokkos::kokkos target that names a missing folder.
  target_include_directories(irfarm_kokkos SYSTEM INTERFACE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(irfarm_kokkos INTERFACE trilinos_kokkoscore)
else()
  target_link_libraries(irfarm_kokkos INTERFACE Kokkos::kokkos)
endif()

# irfarm_kokkos_source(TARGET SOURCE libs...) adds a file that includes Kokkos to TARGET.
function(irfarm_kokkos_source target source)
  add_library(${target}_kokkos OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${target}_kokkos PRIVATE irfarm_options irfarm_kokkos ${ARGN})
  if("CUDA" IN_LIST Kokkos_DEVICES)
    # Kokkos turns a command over to nvcc only if it starts with the compiler, and not with ccache.
    set_target_properties(${target}_kokkos PROPERTIES CXX_COMPILER_LAUNCHER "")
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_kokkos>)
  target_link_libraries(${target} PRIVATE $<LINK_ONLY:irfarm_kokkos>)
endfunction()
