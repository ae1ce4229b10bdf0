# The targets are always compiled, so that they keep up with the library. Running them takes Clang
# and STEPWISE_FUZZ, which scripts/fuzz sets.
set(targets labels npy pictures procedure safetensors sheets table words)
if(NOT STEPWISE_FUZZ)
    list(TRANSFORM targets APPEND .c)
    add_library(fuzz_targets OBJECT harness.c ${targets})
    target_link_libraries(fuzz_targets PRIVATE stepwise_internal)
    return()
endif()

# Only the parsers and what they call, which builds in a fraction of the library's time.
set(parts base/*.c formats/*.c procedure/*.c eval/steps.c eval/timeline.c features/cache.c
    learn/task_graph.c learn/graph/*.c math/hungarian.c math/quantile.c media/picture_series.c
    media/tiff.c nn/safetensors.c)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/src/)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${parts})
add_library(fuzz_parsers STATIC harness.c ${sources})
target_include_directories(fuzz_parsers PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_options(fuzz_parsers PUBLIC -fsanitize=fuzzer-no-link)
target_link_libraries(fuzz_parsers PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::XML
                      PkgConfig::FFMPEG ${CSV_LIBRARY} m)
foreach(target ${targets})
    add_executable(fuzz_${target} ${target}.c)
    target_link_libraries(fuzz_${target} PRIVATE fuzz_parsers -fsanitize=fuzzer)
endforeach()
