add_library(conformance_subjects OBJECT hiprtc.cpp ptxas.cpp second_compiler.cpp subjects.cpp)
anydev_test_settings(conformance_subjects)
target_link_libraries(conformance_subjects PUBLIC anydev::anydev)
set_source_files_properties(hiprtc.cpp PROPERTIES COMPILE_DEFINITIONS ANYDEV_HIP=$<BOOL:${ANYDEV_HIP}>)
target_compile_definitions(conformance_subjects PRIVATE ANYDEV_METAL=$<BOOL:${ANYDEV_METAL}>)
if(NOT APPLE)
  add_subdirectory(neon)
endif()

# anydev_suite(<name> <program>): a program is one test, so that each device is opened once. Its tally is printed last.
set(reports ${PROJECT_BINARY_DIR}/conformance.txt ${PROJECT_BINARY_DIR}/tensor.txt)
function(anydev_suite name program)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 COST 1000
    ENVIRONMENT "ANYDEV_TEST_REPORT=${PROJECT_BINARY_DIR}/${name}.txt;${own_cache}")
endfunction()
list(JOIN reports "\\\" \\\"" reports)
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
  "set(CTEST_CUSTOM_PRE_TEST \"truncate --size=0 \\\"${reports}\\\"\")\n"
  "set(CTEST_CUSTOM_POST_TEST \"${CMAKE_COMMAND} -E cat \\\"${reports}\\\"\")\n")

add_executable(conformance_test
  instances.cpp
  atomics_test.cpp
  checks_test.cpp
  client_test.cpp
  control_test.cpp
  conversions_test.cpp
  grid_test.cpp
  limits_test.cpp
  math_test.cpp
  matrix_test.cpp
  memory_test.cpp
  operators_test.cpp
  options_test.cpp
  patterns_test.cpp
  programs_test.cpp
  random_test.cpp
  rows_test.cpp
  structs_test.cpp
  warp_test.cpp
  wgpu_test.cpp
  random/arrays.cpp
  random/dice.cpp
  random/generator.cpp
  random/plan.cpp
  random/values.cpp
)
anydev_test_settings(conformance_test conformance_subjects)
anydev_suite(conformance conformance_test)

# anydev_simulated_suite(<name> <device> <first random seed> <arguments of on-simulated>...): the suite on a simulated
# card, whose driver runs the generated text.
function(anydev_simulated_suite name device seed)
  string(REGEX REPLACE [:/] _ subject ${device})
  add_test(NAME ${name} COMMAND on_simulated ${ARGN} --
    env ANYDEV_EXPECT_DEVICES=${device} ANYDEV_RANDOM_FIRST=${seed} ANYDEV_RANDOM_COUNT=25
    $<TARGET_FILE:conformance_test> --gtest_brief=1 --gtest_filter=Subjects.*:*/${subject})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 COST 500)
endfunction()

if(TARGET simulator)
  anydev_simulated_suite(conformance.hip.wave32 hip:0 0 amd gfx=gfx1100)
  anydev_simulated_suite(conformance.hip.wave64 hip:0 100 amd gfx=gfx90a:sramecc+:xnack-)
  # The second finds most kernels compiled.
  set_tests_properties(conformance.hip.wave64 PROPERTIES DEPENDS conformance.hip.wave32)

  anydev_simulated_suite(conformance.metal.unified metal:0 200 apple)
  # This one also fails if an object is left when its client has closed.
  anydev_simulated_suite(conformance.metal.discrete metal:0/ieee 300
    apple name=Radeon class=discrete family=0 simd_width=64 closed=1)
  set_tests_properties(conformance.metal.discrete PROPERTIES DEPENDS conformance.metal.unified)
endif()

# Older assemblers do not know sm_120.
find_package(CUDAToolkit 12.8 QUIET)
set_source_files_properties(subjects.cpp PROPERTIES
  COMPILE_DEFINITIONS PTXAS="$<$<BOOL:${CUDAToolkit_FOUND}>:${CUDAToolkit_BIN_DIR}/ptxas>")

add_test(NAME Subjects.AnExpectedDeviceThatIsAbsentFailsTheSuite COMMAND conformance_test --gtest_filter=Subjects.*)
set_tests_properties(Subjects.AnExpectedDeviceThatIsAbsentFailsTheSuite PROPERTIES
  ENVIRONMENT ANYDEV_EXPECT_DEVICES=interpreter,cuda:99
  PASS_REGULAR_EXPRESSION "cuda:99 is in ANYDEV_EXPECT_DEVICES.*1 FAILED TEST")
