irfarm_library(build
  SOURCES builder.cpp cache.cpp checkout.cpp claims.cpp conditions.cpp file_facts.cpp mirror.cpp recipe.cpp steps.cpp
  PUBLIC irfarm_git irfarm_launcher irfarm_record irfarm_suite Threads::Threads)
irfarm_test(build SOURCES builder_test.cpp cache_test.cpp checkout_test.cpp
            LINK irfarm_build irfarm_generate TOOLS irfarm-launcher)
