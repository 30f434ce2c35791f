irfarm_library(git SOURCES command.cpp ranges.cpp remotes.cpp repository.cpp snapshot.cpp PUBLIC irfarm_support)
irfarm_test(git SOURCES repository_test.cpp LINK irfarm_git)
