anydev_test(metal_test SOURCES existing_test.cpp failures_test.cpp work_test.cpp
  LIBRARIES anydev::anydev scenarios simulator)
