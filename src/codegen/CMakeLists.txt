target_sources(anydev PRIVATE compiler.cpp)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(targets AArch64)
else()
  set(targets X86)
endif()
list(APPEND targets ${ANYDEV_EXTRA_LLVM_TARGETS})
list(TRANSFORM targets APPEND CodeGen OUTPUT_VARIABLE components)
llvm_map_components_to_libnames(llvm_libraries ${components} ScalarOpts Object)
list(TRANSFORM targets REPLACE ".+" "ANYDEV_LLVM_TARGET(\\0)" OUTPUT_VARIABLE registrations)
list(JOIN registrations "" registrations)

add_library(anydev_llvm MODULE
  llvm/arithmetic.cpp llvm/cpu_access.cpp llvm/cpu_block.cpp llvm/cpu_frame.cpp llvm/cpu_plan.cpp llvm/cpu_warp.cpp
  llvm/divergence.cpp llvm/group_writer.cpp llvm/image.cpp llvm/machine.cpp llvm/plugin.cpp llvm/shape.cpp)
anydev_internal(anydev_llvm)
target_include_directories(anydev_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(anydev_llvm PRIVATE ANYDEV_VERSION="${PROJECT_VERSION}")
set_source_files_properties(llvm/machine.cpp PROPERTIES COMPILE_DEFINITIONS "ANYDEV_LLVM_TARGETS=${registrations}")
# The time goes to LLVM's own code, so optimising this further would only slow the build.
target_compile_options(anydev_llvm PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(anydev_llvm PRIVATE anydev ${llvm_libraries})
target_link_options(anydev_llvm PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/llvm/exports.map
  LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs $<$<CONFIG:Release>:LINKER:--strip-all>)
set_target_properties(anydev_llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ANYDEV_PRIVATE_BUILD_DIR} CXX_VISIBILITY_PRESET hidden)
install(TARGETS anydev_llvm LIBRARY DESTINATION ${ANYDEV_PRIVATE_INSTALL_DIR})
