target_sources(anydev_device PRIVATE device.cpp layout.cpp name.cpp runtime.cpp)
