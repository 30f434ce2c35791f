# Apart, so that reports need no farm.
irfarm_library(night SOURCES night.cpp PUBLIC irfarm_judge)
irfarm_library(nightly
  SOURCES accounts.cpp branch.cpp debts.cpp ledger.cpp outbox.cpp remembered.cpp state.cpp watch.cpp
  PUBLIC irfarm_bisect irfarm_history irfarm_night)
