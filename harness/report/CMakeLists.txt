find_package(Boost 1.74 REQUIRED CONFIG)

irfarm_library(report
  SOURCES bisect_report.cpp groups.cpp history_json.cpp history_text.cpp
          history_wording.cpp json_report.cpp
          junit_report.cpp listings.cpp markdown_report.cpp night_report.cpp summary.cpp table.cpp
          terminal.cpp text_report.cpp wording.cpp
  PUBLIC irfarm_history irfarm_judge irfarm_night
  PRIVATE Boost::headers)
