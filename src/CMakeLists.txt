# The layers, in order: each may include only those above it.
anydev_library(anydev_device device)
add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(discovery)
add_subdirectory(selection)

if(NOT ANYDEV_KERNELS)
  return()
endif()
