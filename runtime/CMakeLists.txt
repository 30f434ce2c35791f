find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(module)
add_subdirectory(npy)
add_subdirectory(devices)
add_subdirectory(executor)
add_subdirectory(tools)
add_subdirectory(replay)
