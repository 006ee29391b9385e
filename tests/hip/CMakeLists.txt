anydev_test(hip_test SOURCES runtime_test.cpp stand_in_test.cpp
  LIBRARIES anydev::anydev anydev_dlpack_headers scenarios simulator simulated_gpu)
