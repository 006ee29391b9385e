cmake_minimum_required(VERSION 3.25)
project(anydev VERSION 0.1.0 DESCRIPTION "Finds the right compute device, says why, and runs on it" LANGUAGES C CXX)

option(ANYDEV_KERNELS "Build anydev::anydev (kernels and the client), which needs LLVM" ON)
option(ANYDEV_CUDA "Build the CUDA runtime; it needs nothing of NVIDIA's to build" ON)
option(ANYDEV_HIP "Build the HIP runtime; it needs nothing of AMD's to build" ON)
option(ANYDEV_METAL "Build the Metal runtime; it needs nothing of Apple's to build" ON)
option(ANYDEV_WGPU "Build the wgpu runtime (Vulkan, GL); see ANYDEV_WGPU_ROOT" ON)
option(ANYDEV_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ANYDEV_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ANYDEV_BENCH "Build the benchmarks" OFF)
option(ANYDEV_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Wheels.cmake)

add_subdirectory(src)
add_subdirectory(cli)
if(ANYDEV_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Package.cmake)
