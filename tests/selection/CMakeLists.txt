anydev_test(selection_test SOURCES request_test.cpp selection_test.cpp LIBRARIES anydev::device)
