irfarm_library(gate PUBLIC irfarm_history)
