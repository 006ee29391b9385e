target_sources(anydev PRIVATE compiler.cpp)

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

# Any change to what generates code must miss the kernel cache.
file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS *.?pp ../ir/*.?pp ../runtime/*.?pp
  ${PROJECT_SOURCE_DIR}/include/anydev/detail/ops.hpp)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${generator_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=build_id.cpp "-DSOURCES=${generator_sources}" -DSALT=${LLVM_PACKAGE_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
add_library(anydev_build_id OBJECT build_id.cpp)
anydev_internal(anydev_build_id)
set_target_properties(anydev_build_id PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(anydev PRIVATE $<BUILD_INTERFACE:anydev_build_id>)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(targets AArch64)
else()
  set(targets X86)
endif()
list(APPEND targets NVPTX)
list(APPEND targets ${ANYDEV_EXTRA_LLVM_TARGETS})
list(TRANSFORM targets APPEND CodeGen OUTPUT_VARIABLE components)
llvm_map_components_to_libnames(llvm_libraries ${components} ScalarOpts InstCombine Object)
list(TRANSFORM targets REPLACE ".+" "ANYDEV_LLVM_TARGET(\\0)" OUTPUT_VARIABLE registrations)
list(JOIN registrations "" registrations)

add_library(anydev_llvm MODULE
  llvm/arithmetic.cpp llvm/cpu_access.cpp llvm/cpu_block.cpp llvm/cpu_frame.cpp llvm/cpu_plan.cpp llvm/cpu_warp.cpp
  llvm/divergence.cpp llvm/group_writer.cpp llvm/image.cpp llvm/machine.cpp llvm/plugin.cpp llvm/ptx.cpp
  llvm/shape.cpp)
anydev_internal(anydev_llvm)
target_include_directories(anydev_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_source_files_properties(llvm/machine.cpp PROPERTIES COMPILE_DEFINITIONS "ANYDEV_LLVM_TARGETS=${registrations}")
# The time goes to LLVM's own code, so optimising this further would only slow the build.
target_compile_options(anydev_llvm PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
# Whatever links the library needs the plug-in built too. The plug-in itself links the library by its file, which keeps
# that from being a cycle.
add_library(anydev_plugins INTERFACE)
add_dependencies(anydev_plugins anydev_llvm)
target_link_libraries(anydev INTERFACE $<BUILD_INTERFACE:anydev_plugins>)
add_dependencies(anydev_llvm anydev)
target_link_libraries(anydev_llvm PRIVATE $<TARGET_LINKER_FILE:anydev> anydev_device anydev_build_id ${llvm_libraries})
target_link_options(anydev_llvm PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/llvm/exports.map
  LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs $<$<CONFIG:Release>:LINKER:--strip-all>)
set_target_properties(anydev_llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ANYDEV_PRIVATE_BUILD_DIR} CXX_VISIBILITY_PRESET hidden)
install(TARGETS anydev_llvm LIBRARY DESTINATION ${ANYDEV_PRIVATE_INSTALL_DIR})
