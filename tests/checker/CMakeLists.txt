anydev_test(checker_test SOURCES checker_test.cpp LIBRARIES anydev::anydev)
