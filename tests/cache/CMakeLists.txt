anydev_test(cache_test SOURCES cache_test.cpp LIBRARIES anydev::anydev scenarios)
