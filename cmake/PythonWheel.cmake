# What differs when pip builds the project. Included before any target is made.

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
find_package(fmt 9 QUIET)
find_package(nlohmann_json 3.11 QUIET)
find_package(CLI11 2.1 QUIET)
if(ANYDEV_WGPU)
  find_path(ANYDEV_VULKAN_INCLUDE vulkan/vulkan_core.h)
endif()

# pip cannot install these, so all that are missing are named together.
macro(anydev_needs found debian fedora)
  if(NOT ${found})
    string(APPEND missing_on_debian " ${debian}")
    string(APPEND missing_on_fedora " ${fedora}")
  endif()
endmacro()
anydev_needs(Python_FOUND python3-dev python3-devel)
anydev_needs(fmt_FOUND libfmt-dev fmt-devel)
anydev_needs(nlohmann_json_FOUND nlohmann-json3-dev json-devel)
anydev_needs(CLI11_FOUND libcli11-dev cli11-devel)
if(ANYDEV_WGPU)
  anydev_needs(ANYDEV_VULKAN_INCLUDE libvulkan-dev vulkan-headers)
endif()
if(missing_on_debian)
  message(FATAL_ERROR "Building anydev needs headers that are missing or too old. Install them, and try again:\n"
    "  Debian, Ubuntu: sudo apt-get install${missing_on_debian}\n"
    "  Fedora:         sudo dnf install${missing_on_fedora}\n")
endif()

# The wheel carries its own copy of fmt's code, so the linker drops the system's library.
set_property(TARGET fmt::fmt APPEND PROPERTY INTERFACE_LINK_LIBRARIES fmt::fmt-header-only)
add_link_options(LINKER:--as-needed)
# It has its own C++ library too. A Python's may be older than the compiler's, and the system's, once loaded, may be too
# old for the PyTorch imported next.
add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
# A wheel cannot hold the links that versioned file names need.
set(CMAKE_PLATFORM_NO_VERSIONED_SONAME ON)
