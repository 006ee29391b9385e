target_sources(anydev_device PRIVATE error.cpp library.cpp log.cpp)
target_link_libraries(anydev_device PRIVATE ${CMAKE_DL_LIBS})
