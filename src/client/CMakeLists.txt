find_path(ANYDEV_XXHASH_INCLUDE xxhash.h REQUIRED DOC "The folder that holds xxhash.h")
target_include_directories(anydev SYSTEM PRIVATE ${ANYDEV_XXHASH_INCLUDE})
target_sources(anydev PRIVATE
  buffers.cpp exit.cpp features.cpp graph.cpp grid.cpp kernel_cache.cpp known_answers.cpp launch.cpp memory_pool.cpp
  open.cpp program_table.cpp self_test.cpp state.cpp streams.cpp)
