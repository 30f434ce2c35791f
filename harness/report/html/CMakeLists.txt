file(GLOB assets CONFIGURE_DEPENDS assets/*)
add_custom_command(OUTPUT assets.cpp DEPENDS embed.cmake ${assets}
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=assets.cpp -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake")

irfarm_library(html
  SOURCES commit_links.cpp comparison_data.cpp comparison_page.cpp data.cpp history_data.cpp
          history_page.cpp hunt_page.cpp markup.cpp night_page.cpp timeline.cpp
          "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp"
  PUBLIC irfarm_report)

irfarm_benchmark(html SOURCES html_benchmark.cpp LINK irfarm_simulated_store)
