# A project of its own, which uses an installed anydev: copy this folder to start one.
cmake_minimum_required(VERSION 4.4)
project(saxpy LANGUAGES CXX)

find_package(anydev REQUIRED)

add_executable(saxpy main.cpp)
target_link_libraries(saxpy PRIVATE anydev::anydev)
