# The vendors' own headers and libraries. A test skips, and says why, where one cannot be had.
find_path(ANYDEV_CUDA_INCLUDE cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
find_file(ANYDEV_CUDA_STUB stubs/libcuda.so HINTS ${ANYDEV_CUDA_INCLUDE}/..
  PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)

anydev_fetch_wheel(nvml_wheel nvidia-nvml-dev 13.5.79
  1c4e467a0dec3473e64be10574d7101e02aa0ff9acf3e3cca865792a3fb98cff
  dcadfb18d80ed4240ae4d0fdb10b0d6dcf356fa5766fb7d91ba597f2b81bd54d)
find_path(ANYDEV_NVML_INCLUDE nvml.h HINTS ${nvml_wheel}/nvidia/cu13/include NO_DEFAULT_PATH)

# Installed, HIP would be loaded by every anydev on the machine.
set(hip_root ${PROJECT_BINARY_DIR}/packages/hip)
if(NOT EXISTS ${hip_root}/unpacked)
  message(NOTICE "Unpacking Debian's HIP runtime for the tests")
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/unpack-package.sh libamdhip64-dev ${hip_root})
endif()
find_path(ANYDEV_HIP_INCLUDE hip/hip_runtime_api.h HINTS ${hip_root}/usr/include PATHS /opt/rocm/include)
find_library(ANYDEV_HIP_LIBRARY amdhip64 HINTS ${hip_root}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} PATHS /opt/rocm/lib)

anydev_test(drivers_test SOURCES declarations_test.cpp real_libraries_test.cpp LIBRARIES anydev::device)
add_dependencies(drivers_test anydev_command)
foreach(folder IN ITEMS ANYDEV_CUDA_INCLUDE ANYDEV_NVML_INCLUDE ANYDEV_HIP_INCLUDE)
  if(${folder})
    target_include_directories(drivers_test SYSTEM PRIVATE ${${folder}})
  endif()
endforeach()
target_compile_definitions(drivers_test PRIVATE
  ANYDEV_COMMAND="$<TARGET_FILE:anydev_command>"
  __HIP_PLATFORM_AMD__ CUDA_STUB="${ANYDEV_CUDA_STUB}" HIP_LIBRARY="${ANYDEV_HIP_LIBRARY}")

# Apple's own wheel holds its metal-cpp.
anydev_fetch_wheel(mlx_wheel mlx-metal 0.32.5
  c662c3543b9c5da2cbe121269cdf099d14447a48dac2d4d3e96965df3629c787
  PLATFORM macosx_14_0_arm64 PATTERNS mlx/include/metal_cpp)
anydev_test(metal_messages_test SOURCES metal_messages_test.cpp LIBRARIES anydev::device)
target_compile_definitions(metal_messages_test PRIVATE METAL_CPP="${mlx_wheel}/mlx/include/metal_cpp")
