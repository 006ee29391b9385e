anydev_test(selection_test SOURCES handoff_test.cpp request_test.cpp selection_test.cpp LIBRARIES anydev::device)
add_test(NAME Selection.TheSampleOfItsPageCompiles
  COMMAND ${PROJECT_SOURCE_DIR}/tests/builds/doc_samples.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}
          docs/choosing-a-device.md)
