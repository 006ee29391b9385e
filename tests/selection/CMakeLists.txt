anydev_test(selection_test SOURCES handoff_test.cpp request_test.cpp selection_test.cpp LIBRARIES anydev::device)
