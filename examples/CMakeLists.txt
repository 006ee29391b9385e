add_executable(choose choose/main.cpp)
anydev_warnings(choose)
target_link_libraries(choose PRIVATE anydev::device)

if(NOT ANYDEV_KERNELS)
  return()
endif()

add_executable(saxpy saxpy/main.cpp)
anydev_warnings(saxpy)
target_link_libraries(saxpy PRIVATE anydev::anydev)

find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET GLOBAL stb)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
add_executable(filter filter/main.cpp filter/kernels.cpp filter/image.cpp)
anydev_warnings(filter)
target_link_libraries(filter PRIVATE anydev::anydev PkgConfig::stb PkgConfig::exif)
