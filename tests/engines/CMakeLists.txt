# `make test-engines` runs the tests here, with the engines' own Python.
add_library(powers MODULE powers.cpp)
anydev_warnings(powers)
target_link_libraries(powers PRIVATE anydev::anydev)
set_target_properties(powers PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
