# One program, so that each device is opened once and the tally covers the whole suite.
add_executable(conformance_test
  ptxas.cpp
  subjects.cpp
  atomics_test.cpp
  checks_test.cpp
  client_test.cpp
  control_test.cpp
  conversions_test.cpp
  grid_test.cpp
  limits_test.cpp
  math_test.cpp
  memory_test.cpp
  operators_test.cpp
  options_test.cpp
  programs_test.cpp
  random_test.cpp
  structs_test.cpp
  warp_test.cpp
  wgpu_test.cpp
  random/arrays.cpp
  random/dice.cpp
  random/generator.cpp
  random/plan.cpp
  random/values.cpp
)
anydev_test_settings(conformance_test anydev::anydev)
add_subdirectory(neon)

# Older assemblers do not know sm_120.
find_package(CUDAToolkit 12.8 QUIET)
set_source_files_properties(subjects.cpp PROPERTIES
  COMPILE_DEFINITIONS PTXAS="$<$<BOOL:${CUDAToolkit_FOUND}>:${CUDAToolkit_BIN_DIR}/ptxas>")

set(report ${PROJECT_BINARY_DIR}/conformance.txt)
add_test(NAME conformance COMMAND conformance_test --gtest_brief=1)
set_tests_properties(conformance PROPERTIES ENVIRONMENT "ANYDEV_TEST_REPORT=${report};${own_cache}"
  TIMEOUT 1800 COST 1000)
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
  "set(CTEST_CUSTOM_PRE_TEST \"${CMAKE_COMMAND} -E copy /dev/null \\\"${report}\\\"\")\n"
  "set(CTEST_CUSTOM_POST_TEST \"${CMAKE_COMMAND} -E cat \\\"${report}\\\"\")\n")

add_test(NAME Subjects.AnExpectedDeviceThatIsAbsentFailsTheSuite COMMAND conformance_test --gtest_filter=Subjects.*)
set_tests_properties(Subjects.AnExpectedDeviceThatIsAbsentFailsTheSuite PROPERTIES
  ENVIRONMENT ANYDEV_EXPECT_DEVICES=interpreter,cuda:99
  PASS_REGULAR_EXPRESSION "cuda:99 is in ANYDEV_EXPECT_DEVICES.*1 FAILED TEST")
