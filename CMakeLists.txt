cmake_minimum_required(VERSION 3.22)
project(stepwise VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Learn a procedure from videos of people doing it")

option(BUILD_TESTING "Build the tests" OFF)
option(STEPWISE_BENCH "Build the benchmarks' drivers" OFF)
option(STEPWISE_WERROR "Treat warnings as errors" OFF)
option(STEPWISE_FUZZ "Build the libFuzzer targets; scripts/fuzz does this" OFF)
option(STEPWISE_PORTABLE "Build for the wheel that carries its libraries; scripts/wheel does this" OFF)
option(STEPWISE_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -fno-math-errno -fno-semantic-interposition)
add_compile_options(-ffp-contract=off) # fused products would change features from one CPU to another
# Only planners use this one, and their BLAS products already round as the CPU does.
set_source_files_properties(src/nn/scattered_product.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(STEPWISE_PORTABLE)
    add_compile_definitions(STEPWISE_PORTABLE)
endif()
if(STEPWISE_WERROR)
    add_compile_options(-Werror)
endif()
if(STEPWISE_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
stepwise_optional(XLSX xlsxwriter "/src/report/workbook/")
stepwise_optional(ZIP libzip "/src/guide/docx[.]c$")
stepwise_optional(HTTPD libmicrohttpd "/src/editor/ranges[.]c$")
pkg_check_modules(DEVICES IMPORTED_TARGET libavdevice) # without it, `watch` reads no camera
if(DEVICES_FOUND)
    target_link_libraries(stepwise_dependencies INTERFACE PkgConfig::DEVICES)
    set_source_files_properties(src/media/feed.c PROPERTIES COMPILE_DEFINITIONS STEPWISE_HAVE_DEVICES)
endif()
file(GLOB assets CONFIGURE_DEPENDS src/*/assets/*)
stepwise_embed(${PROJECT_BINARY_DIR}/assets.c "" ${assets})
file(GLOB editor_page CONFIGURE_DEPENDS src/editor/page/*)
stepwise_embed(${PROJECT_BINARY_DIR}/editor_page.c editor_page ${editor_page})
add_library(stepwise_objects OBJECT ${library_sources} ${PROJECT_BINARY_DIR}/assets.c
            ${PROJECT_BINARY_DIR}/editor_page.c)
target_include_directories(stepwise_objects PUBLIC src include)
target_link_libraries(stepwise_objects PUBLIC stepwise_dependencies)
set_source_files_properties(src/api/context.c PROPERTIES
                            COMPILE_DEFINITIONS STEPWISE_VERSION="${PROJECT_VERSION}")

add_library(stepwise SHARED $<TARGET_OBJECTS:stepwise_objects>)
target_link_libraries(stepwise PRIVATE stepwise_dependencies)
target_link_options(stepwise PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_include_directories(stepwise PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(stepwise PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(cli)
include(cmake/Install.cmake)

if(BUILD_TESTING OR STEPWISE_BENCH)
    # The same objects with every symbol visible, for tests and benchmarks of single stages.
    add_library(stepwise_internal SHARED $<TARGET_OBJECTS:stepwise_objects>)
    target_include_directories(stepwise_internal PUBLIC src include)
    target_link_libraries(stepwise_internal PUBLIC stepwise_dependencies)
endif()
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
if(BUILD_TESTING OR STEPWISE_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(STEPWISE_BENCH)
    file(GLOB drivers CONFIGURE_DEPENDS bench/drivers/*.c)
    foreach(driver ${drivers})
        get_filename_component(name ${driver} NAME_WE)
        add_executable(bench_${name} ${driver})
        target_link_libraries(bench_${name} PRIVATE stepwise_internal)
    endforeach()
endif()
