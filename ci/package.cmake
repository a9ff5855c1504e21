# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program looks for its backends beside itself, so bin/ holds only a link to it. The link is
# relative, and the installed tree can be moved.
set(home lib/irgate)
get_property(backends GLOBAL PROPERTY IRGATE_BACKENDS)
set_target_properties(irgate ${backends} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS irgate RUNTIME DESTINATION ${home})
install(TARGETS ${backends} LIBRARY DESTINATION ${home}/backends)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
file(CREATE_LINK ../${home}/irgate ${PROJECT_BINARY_DIR}/package/irgate SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/package/irgate DESTINATION bin)

# For backends that are built elsewhere: find_package(irgate), and link irgate::backend.
add_library(irgate_abi INTERFACE)
set_target_properties(irgate_abi PROPERTIES EXPORT_NAME backend)
target_include_directories(irgate_abi INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(TARGETS irgate_abi EXPORT irgate)
install(DIRECTORY harness/include/irgate TYPE INCLUDE)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/irgate)
install(EXPORT irgate NAMESPACE irgate:: FILE irgate-config.cmake DESTINATION ${package_folder})
# The ABI only grows, so a newer header always serves.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/irgate-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/package/irgate-config-version.cmake
        DESTINATION ${package_folder})

install(DIRECTORY suites DESTINATION ${CMAKE_INSTALL_DATADIR}/irgate
        REGEX "/suites/generate$|/CMakeLists\\.txt$|/suites/[^/]*\\.c$|/__pycache__$" EXCLUDE)
install(DIRECTORY ci/github ci/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/irgate/ci
        USE_SOURCE_PERMISSIONS OPTIONAL)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The manual's commands and options are the program's own help, so the two cannot differ.
install(CODE "
  set(program \"$<TARGET_FILE:irgate>\")
  set(version ${PROJECT_VERSION})
  set(page \"${PROJECT_BINARY_DIR}/package/irgate.1\")
  include(\"${CMAKE_CURRENT_LIST_DIR}/manual/write.cmake\")")
install(FILES ${PROJECT_BINARY_DIR}/package/irgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The irgate project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "conformance and performance harness for ML compilers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs StableHLO, HLO and linalg modules, and imported PyTorch and ONNX models,
on compiler backends. It judges their outputs, times them, keeps a history,
and gates a nightly on it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.66), libarchive13")  # Loaded, and not linked.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
