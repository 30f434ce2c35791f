irfarm_library(report
  SOURCES bisect_report.cpp history_json.cpp history_text.cpp json_report.cpp listings.cpp
          night_report.cpp table.cpp text_report.cpp wording.cpp
  PUBLIC irfarm_history irfarm_judge irfarm_night)
