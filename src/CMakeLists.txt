# The layers, in order: each may include only those above it.
anydev_library(anydev_device device)
foreach(runtime IN ITEMS CUDA HIP METAL WGPU)
  target_compile_definitions(anydev_device PRIVATE ANYDEV_${runtime}=$<BOOL:${ANYDEV_${runtime}}>)
endforeach()
add_subdirectory(base)
add_subdirectory(device)
add_subdirectory(drivers)
add_subdirectory(discovery)
add_subdirectory(selection)

if(NOT ANYDEV_KERNELS)
  return()
endif()

anydev_library(anydev anydev)
target_link_libraries(anydev PUBLIC anydev_device)
# Constant folding and the interpreter must round each operation as it is written.
target_compile_options(anydev PRIVATE -ffp-contract=off)
add_subdirectory(ir)
add_subdirectory(lang)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(client)
