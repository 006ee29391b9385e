add_executable(tensor_test
  fixture.cpp
  host_array.cpp
  argument_test.cpp
  dlpack_test.cpp
  gather_test.cpp
  large_test.cpp
  map_test.cpp
  matmul_test.cpp
  normalize_test.cpp
  reduce_test.cpp
  value_test.cpp
)
anydev_test_settings(tensor_test conformance_subjects anydev_dlpack_headers)
# The reference does most of the arithmetic.
set_source_files_properties(host_array.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O2)
anydev_suite(tensor tensor_test)

if(TARGET simulator)
  # Billions of elements would take the simulated card too long.
  add_test(NAME tensor.hip COMMAND on_simulated amd gfx=gfx90a -- env ANYDEV_RANDOM_COUNT=3 $<TARGET_FILE:tensor_test>
    --gtest_brief=1 --gtest_filter=*/hip_0:-*TwoBillion*:*AcrossALargeBuffer*)
  add_test(NAME tensor.metal COMMAND on_simulated apple -- env ANYDEV_RANDOM_COUNT=3 $<TARGET_FILE:tensor_test>
    --gtest_brief=1 --gtest_filter=*/metal_0:-*TwoBillion*:*AcrossALargeBuffer*)
  set_tests_properties(tensor.hip tensor.metal PROPERTIES TIMEOUT 1800 COST 500 FAIL_REGULAR_EXPRESSION " 0 tests from")
endif()
