pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC stepwise_internal PkgConfig::CMOCKA)

# tests/math/test_pca.c becomes the program test_math_pca and the test math/pca.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source ${tests})
    string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${source})
    string(REPLACE "/" "_" target test_${name})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE test_support)
    if(name MATCHES "^cli/")
        add_dependencies(${target} stepwise_cli)
    endif()
    add_test(NAME ${name} COMMAND ${target})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
        "STEPWISE_CLI=$<TARGET_FILE:stepwise_cli>;STEPWISE_SOURCE=${PROJECT_SOURCE_DIR};OMP_WAIT_POLICY=passive")
endforeach()

# So that clang-tidy sees it; scripts/test-packages builds it against the installed files.
add_executable(example_steps EXCLUDE_FROM_ALL ../examples/c/steps.c)
target_link_libraries(example_steps PRIVATE stepwise)
