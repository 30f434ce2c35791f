irfarm_library(report SOURCES json_report.cpp listings.cpp table.cpp text_report.cpp
  PUBLIC irfarm_judge)
target_sources(irfarm_report PRIVATE history_json.cpp history_text.cpp wording.cpp)
target_link_libraries(irfarm_report PUBLIC irfarm_history)
