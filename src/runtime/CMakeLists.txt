target_sources(anydev PRIVATE fault.cpp host_backend.cpp
  check/backend.cpp check/interpreter.cpp check/ordering.cpp check/races.cpp check/warp.cpp check/watcher.cpp
  cpu/backend.cpp cpu/thread_pool.cpp)
if(ANYDEV_CUDA)
  target_sources(anydev PRIVATE cuda/backend.cpp cuda/context.cpp cuda/queue.cpp)
endif()
