irfarm_library(judge
  SOURCES assessment.cpp case_findings.cpp comparison.cpp evidence.cpp finding.cpp ladders.cpp
          sampling.cpp
  PUBLIC irfarm_record irfarm_stats)
