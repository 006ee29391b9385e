find_package(ZLIB REQUIRED)
anydev_test(filter_test SOURCES filter_test.cpp LIBRARIES anydev::device PkgConfig::stb ZLIB::ZLIB)
target_compile_definitions(filter_test PRIVATE FILTER="$<TARGET_FILE:filter>")
add_dependencies(filter_test filter)
