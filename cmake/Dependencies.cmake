find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
                  libavformat libavcodec libavfilter libavutil libswscale)
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas lapacke)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
find_library(CSV_LIBRARY csv REQUIRED) # libcsv has no .pc file

add_library(stepwise_dependencies INTERFACE)
target_link_libraries(stepwise_dependencies INTERFACE
    PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::FFMPEG PkgConfig::BLAS PkgConfig::XML
    PkgConfig::CURL ${CSV_LIBRARY} OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)

# A library that serves one command. Without it the sources that match the pattern are left out,
# and the command says what to install.
macro(stepwise_optional name module pattern)
    pkg_check_modules(${name} IMPORTED_TARGET ${module})
    if(STEPWISE_PORTABLE AND NOT ${name}_FOUND)
        message(FATAL_ERROR "The wheel must carry ${module}; add it in packaging/")
    endif()
    if(${name}_FOUND)
        target_link_libraries(stepwise_dependencies INTERFACE PkgConfig::${name})
        target_compile_definitions(stepwise_dependencies INTERFACE STEPWISE_HAVE_${name})
    else()
        list(FILTER library_sources EXCLUDE REGEX ${pattern})
    endif()
endmacro()
