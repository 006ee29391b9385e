# Simulated machines: drivers with the vendors' names and ABI, and a layer that gives a process another /proc, /sys,
# /dev and library path. The product has no branch for any of it.
set(simulator_dir ${CMAKE_CURRENT_BINARY_DIR}/lib)

# simulated_driver(<name> <sources>...): built as <name>.so; a machine links it under the vendor's name.
function(simulated_driver name)
  add_library(simulated_${name} MODULE ${ARGN})
  anydev_internal(simulated_${name})
  target_compile_options(simulated_${name} PRIVATE -O0)
  target_link_libraries(simulated_${name} PRIVATE simulated_description anydev_wgpu_headers)
  set_target_properties(simulated_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${simulator_dir})
  add_dependencies(simulator simulated_${name})
endfunction()

add_library(simulated_system SHARED system.cpp)
anydev_warnings(simulated_system)
# It is also preloaded into programs that have no sanitizer, such as the shell.
target_compile_options(simulated_system PRIVATE -O0 -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(simulated_system PRIVATE -fno-sanitize=all)
target_link_libraries(simulated_system PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(simulated_system PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${simulator_dir})

add_library(simulated_description STATIC drivers/description.cpp)
anydev_warnings(simulated_description)
target_compile_options(simulated_description PRIVATE -O0 -fvisibility=hidden)

add_library(simulator STATIC machine.cpp)
anydev_internal(simulator)
target_compile_options(simulator PRIVATE -O0)
target_compile_definitions(simulator PRIVATE
  SIMULATOR_DIR="${simulator_dir}" ANYDEV_COMMAND="$<TARGET_FILE:anydev_command>")
target_include_directories(simulator PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulator PUBLIC simulated_system anydev::device)
target_link_options(simulator INTERFACE LINKER:--no-as-needed)
add_dependencies(simulator anydev_command)

add_subdirectory(gpu)

add_library(simulated_cuda_code OBJECT
  drivers/cuda.cpp drivers/cuda_compute.cpp drivers/cuda_like.cpp drivers/cuda_rest.cpp)
anydev_internal(simulated_cuda_code)
target_compile_options(simulated_cuda_code PRIVATE -O0)

# The same driver, less some symbols.
set(hidden_in_cuda "")
set(hidden_in_cuda_too_old "local: cuDeviceTotalMem_v2;")
set(hidden_in_cuda_without_uuid "local: cuDeviceGetUuid; cuDeviceGetUuid_v2;")
set(hidden_in_cuda_without_graphs "local: cuGraphInstantiateWithFlags;")
foreach(name IN ITEMS cuda cuda_too_old cuda_without_uuid cuda_without_graphs)
  simulated_driver(${name} $<TARGET_OBJECTS:simulated_cuda_code>)
  file(CONFIGURE OUTPUT ${name}.map CONTENT "{ global: cu*; ${hidden_in_${name}} };")
  target_link_options(simulated_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
endforeach()

foreach(name IN ITEMS cuda_stub hiprtc nvml vulkan wgpu)
  simulated_driver(${name} drivers/${name}.cpp)
endforeach()

simulated_driver(metal
  drivers/metal/commands.cpp drivers/metal/compiler.cpp drivers/metal/device.cpp drivers/metal/objc.cpp)
target_link_libraries(simulated_metal PRIVATE simulated_gpu)

simulated_driver(wgpu_in_disguise drivers/wgpu_faults.cpp drivers/wgpu_in_disguise.cpp)
target_link_directories(simulated_wgpu_in_disguise PRIVATE ${ANYDEV_PRIVATE_BUILD_DIR})
target_link_libraries(simulated_wgpu_in_disguise PRIVATE -Wl,--no-as-needed wgpu_native)
# Beside the link to it, it would find itself under that name.
set_target_properties(simulated_wgpu_in_disguise PROPERTIES BUILD_RPATH "" BUILD_RPATH_USE_ORIGIN OFF)

add_library(simulated_hip_code OBJECT drivers/cuda_like.cpp drivers/hip_compute.cpp)
anydev_internal(simulated_hip_code)
target_compile_options(simulated_hip_code PRIVATE -O0)
target_compile_definitions(simulated_hip_code PRIVATE SIMULATED_HIP)
target_link_libraries(simulated_hip_code PUBLIC simulated_gpu)
foreach(name IN ITEMS hip hip5)
  simulated_driver(${name} drivers/hip.cpp)
  target_link_libraries(simulated_${name} PRIVATE simulated_hip_code)
endforeach()
target_compile_definitions(simulated_hip5 PRIVATE BEFORE_ROCM_6)

foreach(name IN ITEMS on_simulated simulate_gpus)
  add_executable(${name} ${name}.cpp)
  anydev_warnings(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE simulator)
  string(REPLACE _ - file ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file})
endforeach()
