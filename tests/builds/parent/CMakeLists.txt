# A project that takes anydev with FetchContent, and has habits of its own. See fetch_content.sh.
cmake_minimum_required(VERSION 4.4)
project(parent VERSION 7 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_DEBUG_POSTFIX d)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_DEBUG ${PROJECT_BINARY_DIR}/out)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG ${PROJECT_BINARY_DIR}/out)
enable_testing()

include(FetchContent)
FetchContent_Declare(anydev GIT_REPOSITORY ${ANYDEV_URL} GIT_TAG main)
FetchContent_MakeAvailable(anydev)

add_executable(choose ${anydev_SOURCE_DIR}/examples/choose/main.cpp)
target_link_libraries(choose PRIVATE anydev::device)
install(TARGETS choose)

if(ANYDEV_KERNELS)
  add_executable(saxpy ${anydev_SOURCE_DIR}/examples/saxpy/main.cpp)
  target_link_libraries(saxpy PRIVATE anydev::anydev)
endif()
