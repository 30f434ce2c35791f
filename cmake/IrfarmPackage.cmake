# What is installed beside the tools, and CPack's tarball and .deb. Nothing here or in the tools
# records the prefix, so an installation may be moved.

set(data "${CMAKE_INSTALL_DATADIR}")
install(DIRECTORY configs docs DESTINATION "${data}/irfarm" USE_SOURCE_PERMISSIONS)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md DESTINATION "${data}/irfarm")
install(FILES harness/cli/completion/irfarm.bash RENAME irfarm
        DESTINATION "${data}/bash-completion/completions")
# Debian's zsh looks in the second under /usr, and in the first under /usr/local.
foreach(folder site-functions vendor-completions)
  install(FILES harness/cli/completion/irfarm.zsh RENAME _irfarm DESTINATION "${data}/zsh/${folder}")
endforeach()

set(CPACK_PACKAGE_NAME irfarm)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS irfarm-harness)
if(IRFARM_HARNESS_ONLY)
  set(CPACK_PACKAGE_NAME irfarm-harness)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS irfarm)
endif()
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The irfarm project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds what made a compiler slower, or made it scale worse")
set(CPACK_PACKAGE_DESCRIPTION "An MPI job shards synthetic IR over ranks, measures compilers in pairs,
stores the samples in HDF5 and judges each phase.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, openmpi-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, valgrind")
include(CPack)
