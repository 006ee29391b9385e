add_test(NAME CApi.ACProgramBuiltWithPkgConfigRunsFromAMovedPrefix
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_pkg_config.sh ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER}
          ${PROJECT_SOURCE_DIR}/docs/engines.md)
if(TARGET simulator)
  anydev_test(c_api_test SOURCES simulated_test.cpp LIBRARIES simulator)
endif()
