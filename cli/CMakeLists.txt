file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(stepwise_cli ${sources})
target_link_libraries(stepwise_cli PRIVATE stepwise PkgConfig::GLIB PkgConfig::JANSSON m)
set_target_properties(stepwise_cli PROPERTIES
                      OUTPUT_NAME stepwise RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
