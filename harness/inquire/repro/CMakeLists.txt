irfarm_library(repro PUBLIC irfarm_plan irfarm_report)
