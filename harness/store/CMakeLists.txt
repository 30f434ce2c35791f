find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

irfarm_library(store PUBLIC irfarm_model PRIVATE HDF5::HDF5)
irfarm_test(store SOURCES store_test.cpp LINK irfarm_store HDF5::HDF5)
irfarm_fuzzer(journal journal_fuzzer.cpp irfarm_judge irfarm_store)

# Summaries are made anew after any change to the code that they depend on.
file(GLOB judging CONFIGURE_DEPENDS ../judge/*.h ../judge/*.cpp ../model/*.h ../model/*.cpp
  ../base/stats/*.h ../base/stats/*.cpp ../inquire/history/summary.* run_file.cpp)
list(FILTER judging EXCLUDE REGEX "_(test|benchmark)\\.cpp$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${judging})
foreach(file IN LISTS judging)
  file(MD5 "${file}" own)
  string(MD5 judge_hash "${judge_hash}${own}")
endforeach()
set_source_files_properties(cached_file.cpp PROPERTIES COMPILE_DEFINITIONS IRFARM_JUDGE_HASH="${judge_hash}")
