find_package(nlohmann_json 3.11 REQUIRED)

target_sources(anydev_device PRIVATE
  diagnosis.cpp host_cpu.cpp inventory_json.cpp masks.cpp merge.cpp problems.cpp ranking.cpp settings.cpp survey.cpp
  lease_board.cpp probes/probe.cpp probes/readings.cpp)
target_link_libraries(anydev_device PRIVATE nlohmann_json::nlohmann_json)

if(ANYDEV_CUDA)
  target_sources(anydev_device PRIVATE probes/cuda.cpp probes/nvml.cpp)
endif()
if(ANYDEV_HIP)
  target_sources(anydev_device PRIVATE probes/hip.cpp)
endif()
if(ANYDEV_METAL)
  target_sources(anydev_device PRIVATE probes/metal.cpp)
endif()
if(ANYDEV_WGPU)
  target_sources(anydev_device PRIVATE probes/vulkan.cpp probes/wgpu.cpp)
endif()

add_executable(anydev_probe probes/main.cpp)
anydev_internal(anydev_probe)
add_dependencies(anydev_probe anydev_device)
target_include_directories(anydev_probe PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(anydev_probe PRIVATE $<TARGET_LINKER_FILE:anydev_device>)
set_target_properties(anydev_probe PROPERTIES
  OUTPUT_NAME anydev-probe RUNTIME_OUTPUT_DIRECTORY ${ANYDEV_PRIVATE_BUILD_DIR})
# Whatever links the library needs the helper, which links the library by its file so that this makes no cycle.
add_library(anydev_helpers INTERFACE)
add_dependencies(anydev_helpers anydev_probe)
target_link_libraries(anydev_device INTERFACE $<BUILD_INTERFACE:anydev_helpers>)
install(TARGETS anydev_probe DESTINATION ${ANYDEV_PRIVATE_INSTALL_DIR})
