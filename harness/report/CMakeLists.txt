irfarm_library(report PUBLIC irfarm_history irfarm_hunt irfarm_judge irfarm_nightly
  PRIVATE Boost::headers)
