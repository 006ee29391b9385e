anydev_test(cli_test SOURCES command_test.cpp LIBRARIES simulator)
