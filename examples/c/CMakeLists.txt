cmake_minimum_required(VERSION 3.22)
project(steps LANGUAGES C)

find_package(stepwise REQUIRED)
add_executable(steps steps.c)
target_link_libraries(steps PRIVATE stepwise::stepwise)
