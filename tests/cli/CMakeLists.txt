anydev_test(cli_test SOURCES command_test.cpp input_test.cpp manual_test.cpp LIBRARIES simulator)
target_compile_definitions(cli_test PRIVATE README="${PROJECT_SOURCE_DIR}/README.md"
  DOCS="${PROJECT_SOURCE_DIR}/docs" ANYDEV_COMMAND="$<TARGET_FILE:anydev_command>")
