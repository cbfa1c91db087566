cmake_minimum_required(VERSION 3.20)
project(score C)

find_package(Halostream 0.2 REQUIRED)
add_executable(score score.c)
target_link_libraries(score PRIVATE Halostream::halostream)
