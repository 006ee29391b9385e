anydev_test(wgpu_test SOURCES failures_test.cpp lifetime_test.cpp LIBRARIES anydev::anydev scenarios simulator)
