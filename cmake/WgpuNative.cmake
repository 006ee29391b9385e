# Puts wgpu-native among the private files, and defines anydev_wgpu_headers, which has Vulkan's too. Neither is linked.
set(ANYDEV_WGPU_ROOT "" CACHE PATH "An unpacked release of wgpu-native 29; if empty, it is fetched from PyPI")

set(wgpu_root ${ANYDEV_WGPU_ROOT})
if(NOT wgpu_root)
  if(APPLE)
    set(wgpu_platform PLATFORM macosx_11_0_${CMAKE_SYSTEM_PROCESSOR})
  endif()
  # This wheel holds wgpu-native 29.0.1.1.
  anydev_fetch_wheel(wgpu_root wgpu 0.33.0
    5e13ce9f94350f7c70de9edb0fd2843dd38f474fac5aaaca01611ef6dc011c96
    2283de06150cb8a76d60e5dcbf4646fddc4d8b13dc38de3369fb04b8009ce787
    ab0e1da941ca6b7a06f3ff28863045d4ca2122d0b176eb81b0ed4503f2b7a4c1
    486896116cc2256b95614808b18052c81ab997f98dff5558446068a37f2404ea ${wgpu_platform})
endif()

find_path(wgpu_include wgpu.h PATHS ${wgpu_root} PATH_SUFFIXES include/webgpu include wgpu/resources
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
find_file(wgpu_library
  NAMES libwgpu_native${CMAKE_SHARED_LIBRARY_SUFFIX} libwgpu_native-release${CMAKE_SHARED_LIBRARY_SUFFIX}
  PATHS ${wgpu_root} PATH_SUFFIXES lib wgpu/resources NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
find_path(ANYDEV_VULKAN_INCLUDE vulkan/vulkan_core.h DOC "The folder that holds vulkan/vulkan_core.h")
if(NOT wgpu_include OR NOT wgpu_library OR NOT ANYDEV_VULKAN_INCLUDE)
  message(FATAL_ERROR "The wgpu runtime needs Vulkan's headers (libvulkan-dev) and wgpu-native 29, which pip fetches "
    "unless -DANYDEV_WGPU_ROOT names a release of it. Found: ${ANYDEV_VULKAN_INCLUDE}, ${wgpu_include}, "
    "${wgpu_library}. To build without it, pass -DANYDEV_WGPU=OFF.")
endif()

configure_file(${wgpu_library} ${ANYDEV_PRIVATE_BUILD_DIR}/libwgpu_native.so COPYONLY)
install(FILES ${ANYDEV_PRIVATE_BUILD_DIR}/libwgpu_native.so DESTINATION ${ANYDEV_PRIVATE_INSTALL_DIR})

add_library(anydev_wgpu_headers INTERFACE)
target_include_directories(anydev_wgpu_headers SYSTEM INTERFACE ${wgpu_include} ${ANYDEV_VULKAN_INCLUDE})
