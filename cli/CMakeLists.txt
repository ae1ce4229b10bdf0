file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(stepwise_cli ${sources})
target_link_libraries(stepwise_cli PRIVATE stepwise PkgConfig::GLIB PkgConfig::JANSSON m)
set_target_properties(stepwise_cli PROPERTIES
                      OUTPUT_NAME stepwise RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(STEPWISE_MPI "Share work among machines, if Open MPI is installed" ON)
if(STEPWISE_MPI)
    pkg_check_modules(MPI IMPORTED_TARGET ompi-c)
endif()
if(STEPWISE_MPI AND MPI_FOUND)
    target_link_libraries(stepwise_cli PRIVATE PkgConfig::MPI)
    target_compile_definitions(stepwise_cli PRIVATE STEPWISE_MPI)
endif()
