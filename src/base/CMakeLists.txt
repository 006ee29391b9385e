target_sources(anydev_device PRIVATE error.cpp library.cpp log.cpp)
target_sources(anydev_device PRIVATE
  control_group.cpp cpu_features.cpp cpu_topology.cpp dtype.cpp files.cpp pci_address.cpp pci_bus.cpp process.cpp text.cpp)
target_sources(anydev_device PRIVATE fork.cpp launcher.cpp lock_folder.cpp pages.cpp private_folder.cpp)
target_sources(anydev_device PRIVATE stack.cpp)
target_link_libraries(anydev_device PRIVATE ${CMAKE_DL_LIBS})
