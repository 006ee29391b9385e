anydev_test(discovery_test LIBRARIES simulator
  SOURCES cards_test.cpp drivers_test.cpp faults_test.cpp host_cpu_test.cpp isolation_test.cpp limits_test.cpp
          named_devices_test.cpp)
