anydev_test(codegen_test SOURCES vectors_test.cpp LIBRARIES anydev::anydev)
