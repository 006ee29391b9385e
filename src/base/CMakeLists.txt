target_sources(anydev_device PRIVATE
  brief_lock.cpp control_group.cpp cpu_features.cpp cpu_topology.cpp dtype.cpp error.cpp exit.cpp files.cpp fork.cpp
  fork_locks.cpp launcher.cpp library.cpp lock_folder.cpp log.cpp pages.cpp pci_address.cpp pci_bus.cpp
  private_folder.cpp process.cpp stack.cpp text.cpp)
target_link_libraries(anydev_device PRIVATE ${CMAKE_DL_LIBS})
