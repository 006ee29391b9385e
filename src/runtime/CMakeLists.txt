target_sources(anydev PRIVATE fault.cpp host_backend.cpp llvm_plugin.cpp
  check/backend.cpp check/interpreter.cpp check/matrix_units.cpp check/ordering.cpp check/races.cpp check/warp.cpp check/watcher.cpp
  cpu/backend.cpp cpu/thread_pool.cpp)
if(ANYDEV_CUDA OR ANYDEV_HIP)
  target_sources(anydev PRIVATE cuda_like/backend.cpp cuda_like/context.cpp cuda_like/queue.cpp)
endif()
if(ANYDEV_CUDA)
  target_sources(anydev PRIVATE cuda/backend.cpp cuda/context.cpp)
endif()
if(ANYDEV_HIP)
  target_sources(anydev PRIVATE hip/backend.cpp hip/compiler.cpp hip/context.cpp)
endif()
if(ANYDEV_METAL)
  target_sources(anydev PRIVATE
    metal/backend.cpp metal/batch.cpp metal/context.cpp metal/program.cpp metal/queue.cpp metal/transfers.cpp)
endif()
if(ANYDEV_WGPU)
  target_sources(anydev PRIVATE
    wgpu/application_buffers.cpp wgpu/backend.cpp wgpu/batch.cpp wgpu/context.cpp wgpu/own_kernels.cpp wgpu/program.cpp
    wgpu/queue.cpp)
  target_link_libraries(anydev PRIVATE $<BUILD_INTERFACE:anydev_wgpu_headers>)
endif()
