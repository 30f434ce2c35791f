irfarm_library(gate SOURCES chain.cpp doubts.cpp gate.cpp imports.cpp lookup.cpp PUBLIC irfarm_history)
