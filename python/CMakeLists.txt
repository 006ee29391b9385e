find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
anydev_fetch_wheel(nanobind_root nanobind 3.1.0 96984dbe8154ffb86e653b1b60aaeed6985c710c5e75ad0279eb87943c66292d)
find_package(nanobind REQUIRED CONFIG PATHS ${nanobind_root}/nanobind/cmake NO_DEFAULT_PATH)

nanobind_add_module(anydev_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN anydev
  binding/device.cpp binding/handoff.cpp binding/interpreter.cpp binding/inventory.cpp binding/lease.cpp
  binding/module.cpp binding/selection.cpp)
anydev_internal(anydev_python)
target_compile_definitions(anydev_python PRIVATE ANYDEV_VERSION="${PROJECT_VERSION}")
target_link_libraries(anydev_python PRIVATE anydev::device)
add_dependencies(anydev_python anydev_command)

# With this folder of the build tree on PYTHONPATH, the package can be imported without installing it.
set(package_dir ${CMAKE_CURRENT_BINARY_DIR}/anydev)
set_target_properties(anydev_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_dir})
file(MAKE_DIRECTORY ${package_dir})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/anydev anydev/*.py anydev/*.pyi anydev/*.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/anydev/${source} ${package_dir}/${source} SYMBOLIC)
endforeach()

# The stub is committed, so that type checkers need no build. A test holds it to the module.
set(write_stub ${Python_EXECUTABLE} -B ${nanobind_root}/nanobind/stubgen.py --quiet --include-private
  --import ${CMAKE_CURRENT_BINARY_DIR} --module anydev._core --output-file)
add_custom_target(python_stub COMMAND ${write_stub} ${CMAKE_CURRENT_SOURCE_DIR}/anydev/_core.pyi DEPENDS anydev_python)
set(write_stub ${write_stub} PARENT_SCOPE)
set(Python_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)

# The package holds an installation of the device layer. Its name has the version, since the Pythons of one prefix
# share one launcher.
set(native_dir native-${PROJECT_VERSION})
add_executable(anydev_launcher launcher.cpp)
anydev_warnings(anydev_launcher)
target_compile_definitions(anydev_launcher PRIVATE NATIVE_DIR="${native_dir}")
set_target_properties(anydev_launcher PROPERTIES
  OUTPUT_NAME anydev RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin INSTALL_RPATH "")

if(NOT SKBUILD)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)
set_target_properties(anydev_python PROPERTIES INSTALL_RPATH $ORIGIN/${native_dir}/lib)
install(TARGETS anydev_python DESTINATION anydev)
install(TARGETS anydev_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(TARGETS anydev_command DESTINATION anydev/${native_dir}/bin)
install(TARGETS anydev_device DESTINATION anydev/${native_dir}/lib)
install(TARGETS anydev_probe DESTINATION anydev/${native_dir}/lib/anydev)
if(ANYDEV_WGPU)
  install(FILES ${ANYDEV_PRIVATE_BUILD_DIR}/libwgpu_native.so DESTINATION anydev/${native_dir}/lib/anydev)
endif()

# The licences of the code that is compiled in. wgpu-native is taken under Apache-2.0, whose text is LICENSE.
set(licences ${SKBUILD_METADATA_DIR}/licenses)
file(GLOB nanobind_licence ${nanobind_root}/nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION ${licences} RENAME nanobind.txt)
file(READ ${nanobind_root}/nanobind/ext/robin_map/include/tsl/robin_map.h robin_map)
string(FIND "${robin_map}" "#ifndef" end_of_licence)
string(SUBSTRING "${robin_map}" 0 ${end_of_licence} robin_map)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt "${robin_map}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt DESTINATION ${licences})
foreach(package IN ITEMS libfmt-dev nlohmann-json3-dev libcli11-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licences} RENAME ${package}.txt)
  else()
    message(WARNING "The licence of ${package} is not where Debian keeps it. Add it before passing this wheel on.")
  endif()
endforeach()
