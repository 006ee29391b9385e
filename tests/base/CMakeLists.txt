anydev_test(base_test SOURCES error_test.cpp LIBRARIES anydev::device)
