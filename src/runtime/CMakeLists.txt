target_sources(anydev PRIVATE fault.cpp host_backend.cpp
  check/backend.cpp check/interpreter.cpp check/warp.cpp
  cpu/backend.cpp cpu/thread_pool.cpp)
