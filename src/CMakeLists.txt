# The layers, in order: each may include only those above it.
anydev_library(anydev_device device)
add_subdirectory(base)

if(NOT ANYDEV_KERNELS)
  return()
endif()
