anydev_test(codegen_test SOURCES large_test.cpp ptx_test.cpp text_test.cpp vectors_test.cpp LIBRARIES anydev::anydev)
