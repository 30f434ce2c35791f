find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(support)
add_subdirectory(generate)
add_subdirectory(suite)
add_subdirectory(phases)
