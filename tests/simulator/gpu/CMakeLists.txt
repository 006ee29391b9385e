find_program(ANYDEV_CLANG clang++-22)

add_library(simulated_gpu STATIC program.cpp threads.cpp)
anydev_internal(simulated_gpu)
target_include_directories(simulated_gpu PUBLIC ${PROJECT_SOURCE_DIR}/tests)
# A sanitizer would lose track of the fibers' stacks.
target_compile_options(simulated_gpu PRIVATE -fno-sanitize=all -fvisibility=hidden)
target_compile_definitions(simulated_gpu PRIVATE CLANG="${ANYDEV_CLANG}"
  DIALECTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/dialects" PROGRAMS_DIR="${CMAKE_CURRENT_BINARY_DIR}/programs")
target_link_libraries(simulated_gpu PRIVATE ${CMAKE_DL_LIBS})
