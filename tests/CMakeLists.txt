find_package(GTest REQUIRED)
include(GoogleTest)

# Tests keep their kernels out of the user's cache.
set(own_cache ANYDEV_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

function(anydev_test_settings name)
  anydev_internal(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
endfunction()

# anydev_test(<name> SOURCES <files> LIBRARIES <targets>): a GoogleTest program that may include private headers.
function(anydev_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  anydev_test_settings(${name} ${arg_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 ENVIRONMENT ${own_cache})
endfunction()

add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(selection)
add_subdirectory(drivers)
add_subdirectory(builds)
if(ANYDEV_CUDA AND ANYDEV_HIP AND ANYDEV_METAL AND ANYDEV_WGPU)
  add_subdirectory(simulator)
  add_subdirectory(discovery)
  add_subdirectory(cli)
else()
  message(NOTICE "The tests on simulated machines are left out: they need every runtime")
endif()

if(NOT ANYDEV_KERNELS)
  return()
endif()

add_subdirectory(cache)
add_subdirectory(checker)
add_subdirectory(ir)
add_subdirectory(lang)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(client)
add_subdirectory(conformance)
if(TARGET simulator)
  add_subdirectory(cuda)
endif()
if(ANYDEV_EXAMPLES)
  add_subdirectory(examples)
endif()
