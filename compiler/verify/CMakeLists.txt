irfarm_compiler_library(verify SOURCES field_ids.cpp inner_refs.cpp input_language.cpp
  label_tables.cpp legacy_inner_refs.cpp type_sizes.cpp verify.cpp)
