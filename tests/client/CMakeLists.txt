add_library(scenarios STATIC scenarios.cpp)
anydev_test_settings(scenarios anydev::anydev)

anydev_test(client_test SOURCES exit_test.cpp fork_test.cpp launch_test.cpp limits_test.cpp soak_test.cpp
  LIBRARIES anydev::anydev scenarios)
anydev_test(host_memory_test SOURCES host_memory_test.cpp LIBRARIES anydev::anydev scenarios)

if(ANYDEV_WGPU)
  # An application brings a copy of its own.
  set(applications_wgpu ${CMAKE_CURRENT_BINARY_DIR}/libapplications_wgpu.so)
  configure_file(${ANYDEV_PRIVATE_BUILD_DIR}/libwgpu_native.so ${applications_wgpu} COPYONLY)
  anydev_test(existing_test SOURCES existing_test.cpp LIBRARIES anydev::anydev anydev_wgpu_headers ${applications_wgpu})
  target_compile_definitions(existing_test PRIVATE APPLICATIONS_WGPU="${applications_wgpu}")
endif()
