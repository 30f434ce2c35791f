irfarm_library(build PUBLIC irfarm_git irfarm_launcher irfarm_model irfarm_suite Threads::Threads)
irfarm_test(build SOURCES builder_test.cpp cache_test.cpp checkout_test.cpp
            LINK irfarm_build irfarm_generate TOOLS irfarm-launcher)
