anydev_test(ir_test SOURCES optimize_test.cpp verify_test.cpp LIBRARIES anydev::anydev)
