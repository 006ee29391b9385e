add_executable(choose choose/main.cpp)
anydev_warnings(choose)
target_link_libraries(choose PRIVATE anydev::device)

if(NOT ANYDEV_KERNELS)
  return()
endif()
