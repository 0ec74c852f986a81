include(GNUInstallDirs)

install(TARGETS goodput-operator goodput-agent kubectl-goodput)
# The chart links to ../../crds, so these keep their places.
install(DIRECTORY crds deploy examples helm DESTINATION ${CMAKE_INSTALL_DATADIR}/goodput)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT Goodput)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Kubernetes operator that prices and scales GPU fleets")
set(CPACK_PACKAGE_DESCRIPTION "The operator, its node agent, its kubectl plugin and its Helm chart.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
