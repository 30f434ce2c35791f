irfarm_library(git SOURCES command.cpp ranges.cpp repository.cpp snapshot.cpp PUBLIC irfarm_support)
