irfarm_library(report SOURCES json_report.cpp listings.cpp table.cpp text_report.cpp
  PUBLIC irfarm_judge)
