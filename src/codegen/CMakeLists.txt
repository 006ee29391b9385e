target_sources(anydev PRIVATE compiler.cpp cpu_rows.cpp
  source/cpp_dialect.cpp source/cpp_values.cpp source/hip.cpp
  source/lockstep.cpp source/msl.cpp source/printer.cpp source/wgsl.cpp source/wgsl_library.cpp source/wgsl_values.cpp)

find_package(LLVM 22.1 REQUIRED CONFIG GLOBAL HINTS /usr/lib/llvm-22)

# Any change to what generates code, or to the self-test, must miss the kernel cache.
file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS *.?pp ../ir/*.?pp ../runtime/*.?pp ../client/known_answers.?pp
  ${PROJECT_SOURCE_DIR}/include/anydev/detail/ops.hpp)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${generator_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=build_id.cpp "-DSOURCES=${generator_sources}" -DSALT=${LLVM_PACKAGE_VERSION}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
add_library(anydev_build_id OBJECT build_id.cpp)
anydev_internal(anydev_build_id)
set_target_properties(anydev_build_id PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(anydev PRIVATE $<BUILD_INTERFACE:anydev_build_id>)

add_library(anydev_lowering OBJECT
  llvm/arithmetic.cpp llvm/counted_loop.cpp llvm/cpu_access.cpp llvm/cpu_along.cpp llvm/cpu_atomics.cpp
  llvm/cpu_block.cpp llvm/cpu_each_lane.cpp llvm/cpu_frame.cpp llvm/cpu_plan.cpp llvm/cpu_prefetch.cpp
  llvm/cpu_records.cpp llvm/cpu_site.cpp llvm/cpu_squares.cpp llvm/cpu_strided.cpp llvm/cpu_trails.cpp
  llvm/cpu_warp.cpp llvm/cpu_windows.cpp llvm/divergence.cpp llvm/group_writer.cpp llvm/image.cpp llvm/index_gain.cpp
  llvm/index_step.cpp llvm/machine.cpp llvm/passes.cpp llvm/plugin.cpp llvm/ptx.cpp llvm/ptx_matrix.cpp
  llvm/read_ahead.cpp llvm/row_loop.cpp llvm/shape.cpp llvm/spread.cpp llvm/write_behind.cpp)
anydev_internal(anydev_lowering)
anydev_precompile(anydev_lowering llvm/IR/IRBuilder.h llvm/IR/Module.h)
target_include_directories(anydev_lowering SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(anydev_lowering PUBLIC anydev_device)
# The time goes to LLVM's own code, so optimising this further would only slow the build.
target_compile_options(anydev_lowering PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
# Unless it inlines them, GCC takes LLVM's own operators new and delete for a mismatch.
target_compile_options(anydev_lowering PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
set_target_properties(anydev_lowering PROPERTIES CXX_VISIBILITY_PRESET hidden)

# anydev_llvm_plugin(<name> <LLVM back ends>...)
function(anydev_llvm_plugin name)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/llvm)
  list(TRANSFORM ARGN REPLACE ".+" "LLVM\\0CodeGen" OUTPUT_VARIABLE back_ends)
  list(TRANSFORM ARGN REPLACE ".+" "ANYDEV_LLVM_TARGET(\\0)" OUTPUT_VARIABLE registrations)
  list(JOIN registrations "" registrations)

  add_library(${name} MODULE ${folder}/targets.cpp)
  anydev_internal(${name})
  anydev_lasting(${name})
  set_source_files_properties(${folder}/targets.cpp PROPERTIES COMPILE_DEFINITIONS ANYDEV_LLVM_TARGETS=${registrations})
  # It links the library by its file, so that whatever links the library can depend on the plug-in without a cycle.
  add_dependencies(${name} anydev)
  target_link_libraries(${name} PRIVATE anydev_lowering anydev_build_id $<TARGET_LINKER_FILE:anydev>
    ${back_ends} LLVMScalarOpts LLVMInstCombine LLVMObject)
  if(NOT APPLE)
    target_link_options(${name} PRIVATE LINKER:--version-script=${folder}/exports.map
      LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs $<$<CONFIG:Release>:LINKER:--strip-all>)
  endif()
endfunction()

anydev_llvm_plugin(anydev_llvm ${LLVM_NATIVE_ARCH} NVPTX)
set_target_properties(anydev_llvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ANYDEV_PRIVATE_BUILD_DIR})
install(TARGETS anydev_llvm LIBRARY DESTINATION ${ANYDEV_PRIVATE_INSTALL_DIR})

add_library(anydev_plugins INTERFACE)
add_dependencies(anydev_plugins anydev_llvm)
target_link_libraries(anydev INTERFACE $<BUILD_INTERFACE:anydev_plugins>)
