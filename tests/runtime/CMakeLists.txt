anydev_test(runtime_test SOURCES interpreter_test.cpp thread_pool_test.cpp LIBRARIES anydev::anydev)
