if(SKBUILD)
    # In a wheel, both lie beside the Python modules.
    set_property(TARGET stepwise PROPERTY VERSION)
    set_property(TARGET stepwise PROPERTY SOVERSION)
    set_target_properties(stepwise_cli PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS stepwise stepwise_cli DESTINATION stepwise/native)
    return()
endif()

include(CMakePackageConfigHelpers)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(stepwise_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS stepwise_cli)
install(TARGETS stepwise EXPORT stepwise)
install(DIRECTORY include/stepwise TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/stepwise)
install(EXPORT stepwise NAMESPACE stepwise:: FILE stepwise-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(stepwise-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/stepwise-config-version.cmake DESTINATION ${package_folder})

# Relative to the file itself, so that it holds under any --prefix.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stepwise.pc.in stepwise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stepwise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(OUTPUT stepwise.1 DEPENDS stepwise_cli COMMAND stepwise_cli --man > stepwise.1)
add_custom_target(stepwise_manual ALL DEPENDS stepwise.1)
install(FILES ${PROJECT_BINARY_DIR}/stepwise.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cli/completion/stepwise.bash RENAME stepwise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cli/completion/stepwise.zsh RENAME _stepwise
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES README.md ARCHITECTURE.md TYPE DOC)
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The stepwise maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
include(CPack)
