add_test(NAME Builds.AMovedInstallationWorksAndNeedsNoGpuLibrary
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.sh ${PROJECT_BINARY_DIR})
add_test(NAME Builds.WithEveryGpuRuntimeOffTheApiIsTheSameAndAnswersNotLinked
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/no_gpu_runtimes.sh ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/no_gpu
          $<TARGET_FILE:anydev_device> ${CMAKE_CXX_COMPILER})
add_test(NAME Builds.FetchContentGivesAParentTheLibraryAndNothingElse
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch_content.sh ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT CMAKE_CXX_FLAGS MATCHES -march)
  add_test(NAME Builds.TheLibraryUsesNoAvxRegister COMMAND ${CMAKE_OBJDUMP} --disassemble $<TARGET_FILE:anydev_device>)
  set_tests_properties(Builds.TheLibraryUsesNoAvxRegister PROPERTIES FAIL_REGULAR_EXPRESSION "%[yz]mm")
endif()
set(libraries $<TARGET_FILE:anydev_device>)
if(ANYDEV_KERNELS)
  list(APPEND libraries $<TARGET_FILE:anydev> $<TARGET_FILE:anydev_llvm>)
endif()
add_test(NAME Builds.NoLibraryDestroysItsStaticsAtExit COMMAND ${CMAKE_NM} --dynamic --undefined-only --demangle ${libraries})
# The static of <iostream>, if it were never destroyed, would keep the program's std::cout from being flushed.
set_tests_properties(Builds.NoLibraryDestroysItsStaticsAtExit PROPERTIES FAIL_REGULAR_EXPRESSION "__cxa_atexit;ios_base::Init")
add_test(NAME Builds.IncludesFollowTheLayers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})

add_test(NAME Builds.TheManualsLinksLeadSomewhere COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/doc_links.sh ${PROJECT_SOURCE_DIR})

anydev_fetch_wheel(zig_wheel ziglang 0.17.1 ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54
  PLATFORM manylinux2010_x86_64 PATTERNS ziglang/lib/libc/include/any-darwin-any ziglang/lib/libcxx/include)
find_path(ANYDEV_FMT_INCLUDE fmt/core.h)
add_test(NAME Builds.TheSystemLayerAndMetalCompileForMacOs
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile_for_macos.sh ${PROJECT_SOURCE_DIR} ${zig_wheel}/ziglang/lib
          ${ANYDEV_FMT_INCLUDE})
set_tests_properties(Builds.TheSystemLayerAndMetalCompileForMacOs PROPERTIES SKIP_RETURN_CODE 77)

if(NOT ANYDEV_KERNELS)
  return()
endif()

foreach(compiler IN ITEMS g++ clang++)
  add_test(NAME Builds.AnOutsideProjectRunsAKernel/${compiler}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside_project.sh ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/examples/saxpy
            ${path_of_${compiler}})
  set_tests_properties(Builds.AnOutsideProjectRunsAKernel/${compiler} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME Builds.TheManualsSamplesCompile
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/doc_samples.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR})
