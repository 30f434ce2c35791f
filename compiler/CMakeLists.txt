include(IrfarmMlir)

add_subdirectory(phase)
add_subdirectory(dialect)
add_subdirectory(verify)
add_subdirectory(hierarchy)
add_subdirectory(deabstract)
add_subdirectory(dispatch)
add_subdirectory(schedule)
add_subdirectory(codegen)
add_subdirectory(link)
add_subdirectory(pipeline)
add_subdirectory(tools)

if(IRFARM_BUILD_TESTS)
  include(IrfarmTestTools)
  add_dependencies(irfarm_tests irfarm-compile irfarm-opt irfarm-run)
  add_subdirectory(execution)
  cmake_path(GET IRFARM_FILECHECK PARENT_PATH filecheck_dir)
  add_test(NAME compiler.lit
           COMMAND "${IRFARM_LIT}" --verbose "${CMAKE_CURRENT_SOURCE_DIR}"
                   "--path=${IRFARM_BIN_DIR}" "--path=${filecheck_dir}"
                   "--param=output=${CMAKE_CURRENT_BINARY_DIR}/lit")
endif()
