anydev_test(client_test SOURCES launch_test.cpp LIBRARIES anydev::anydev)
