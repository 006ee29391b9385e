# NEON on a machine that is not Arm: a second compiler plug-in, and a runner for QEMU.
find_program(ANYDEV_QEMU qemu-aarch64)
find_program(ANYDEV_CLANG clang++-22)
find_program(ANYDEV_LLD ld.lld-22)

anydev_llvm_plugin(neon_llvm AArch64)
set_target_properties(neon_llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(neon_files INTERFACE)
add_dependencies(neon_files neon_llvm)

set(runner ${CMAKE_CURRENT_BINARY_DIR}/runner)
if(ANYDEV_CLANG AND ANYDEV_LLD)
  add_custom_command(OUTPUT ${runner} DEPENDS runner.cc arena.hpp VERBATIM
    COMMAND ${ANYDEV_CLANG} --target=aarch64-linux-gnu -std=c++23 -O1 -Wall -Wextra -Werror -static -nostdlib
            -fno-exceptions --ld-path=${ANYDEV_LLD} ${CMAKE_CURRENT_SOURCE_DIR}/runner.cc -o ${runner})
  add_custom_target(neon_runner DEPENDS ${runner})
  add_dependencies(neon_files neon_runner)
endif()

add_library(neon_backend STATIC backend.cpp)
anydev_test_settings(neon_backend anydev::anydev)
target_compile_definitions(neon_backend PRIVATE
  QEMU="${ANYDEV_QEMU}" NEON_RUNNER="${runner}" NEON_PLUGIN="$<TARGET_FILE:neon_llvm>")
target_link_libraries(conformance_subjects PUBLIC neon_backend neon_files)
