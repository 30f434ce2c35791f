irfarm_library(commands
  PUBLIC irfarm_ab irfarm_cluster irfarm_exchange irfarm_farm irfarm_gate irfarm_html irfarm_report irfarm_repro
         irfarm_shrink)
target_compile_definitions(irfarm_commands PUBLIC IRFARM_VERSION="${PROJECT_VERSION}")
irfarm_fuzzer(records records_fuzzer.cpp irfarm_commands)
irfarm_fuzzer(text text_fuzzer.cpp irfarm_commands)
