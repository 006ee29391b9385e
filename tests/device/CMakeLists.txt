anydev_test(device_test SOURCES device_test.cpp LIBRARIES anydev::device)
