find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

irfarm_library(store SOURCES h5_file.cpp journal.cpp run_file.cpp store.cpp
  PUBLIC irfarm_build irfarm_record PRIVATE HDF5::HDF5)
irfarm_test(store SOURCES store_test.cpp LINK irfarm_store HDF5::HDF5)
irfarm_fuzzer(journal journal_fuzzer.cpp irfarm_judge irfarm_store)
