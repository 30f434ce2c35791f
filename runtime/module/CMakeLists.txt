find_package(FlatBuffers NAMES FlatBuffers Flatbuffers flatbuffers REQUIRED)

add_custom_command(OUTPUT module_generated.h DEPENDS module.fbs
  COMMAND flatbuffers::flatc --cpp --scoped-enums --gen-object-api
          "${CMAKE_CURRENT_SOURCE_DIR}/module.fbs")
irfarm_library(module SOURCES module.cpp bytecode.cpp module_generated.h
               PUBLIC flatbuffers::flatbuffers PRIVATE fmt::fmt)
irfarm_test(module SOURCES module_test.cpp LINK irfarm_module)
irfarm_fuzzer(module module_fuzzer.cpp irfarm_module)
