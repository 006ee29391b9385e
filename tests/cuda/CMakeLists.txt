anydev_test(cuda_test SOURCES failures_test.cpp opening_test.cpp work_test.cpp LIBRARIES anydev::anydev simulator)
