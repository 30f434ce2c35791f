irfarm_library(exchange
  SOURCES csv_header.cpp csv_input.cpp csv_rows.cpp csv_table.cpp dates.cpp formats.cpp
          google_benchmark_output.cpp imported.cpp json_input.cpp numbers.cpp runs.cpp
          tidy_output.cpp units.cpp words.cpp
  PUBLIC irfarm_judge PRIVATE irfarm_phases irfarm_suite nlohmann_json::nlohmann_json)
irfarm_test(exchange SOURCES exchange_test.cpp LINK irfarm_exchange)
irfarm_fuzzer(import import_fuzzer.cpp irfarm_exchange nlohmann_json::nlohmann_json)
