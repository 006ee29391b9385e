anydev_test(cuda_test SOURCES each_call_test.cpp failures_test.cpp opening_test.cpp work_test.cpp
  LIBRARIES anydev::anydev scenarios simulator)
