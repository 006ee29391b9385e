anydev_test(base_test SOURCES cpu_features_test.cpp error_test.cpp text_test.cpp LIBRARIES anydev::device)
