# Settings that every target of the project shares.
if(PROJECT_IS_TOP_LEVEL OR ANYDEV_INSTALL)
  include(GNUInstallDirs)
else()
  # The parent builds only what it links, and runs none of our install rules.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  # GNUInstallDirs would put these in the cache, and so move the parent's own files.
  foreach(folder IN ITEMS bin include lib)
    string(TOUPPER ${folder} name)
    set(CMAKE_INSTALL_${name}DIR ${folder})
    set(CMAKE_INSTALL_FULL_${name}DIR /${folder})
  endforeach()
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # What a parent may have set for itself that would hide our symbols, rename or move our files, or change our numbers.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(CMAKE_${config}_POSTFIX "")
  unset(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${config})
  unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${config})
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_VISIBILITY_INLINES_HIDDEN OFF)
  set(CMAKE_UNITY_BUILD OFF)
  add_compile_options(-fno-fast-math)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed one, so the library finds its private files the same way in both:
# in the folder "anydev" beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(ANYDEV_PRIVATE_BUILD_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/anydev)
set(ANYDEV_PRIVATE_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/anydev)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A bundle keeps the third-party libraries beside ours.
set(origin $ORIGIN)
if(APPLE)
  set(origin @loader_path)
endif()
set(CMAKE_BUILD_RPATH ${origin} ${origin}/..)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH ${origin} ${origin}/.. ${origin}/${lib_from_bin})

# Linkers differ in their default, and only RUNPATH gives way to LD_LIBRARY_PATH.
if(NOT APPLE)
  add_link_options(LINKER:--enable-new-dtags)
endif()

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)

function(anydev_warnings target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${ANYDEV_WERROR}>:-Werror>)
endfunction()

# For code that may include the private headers under src/.
function(anydev_internal target)
  anydev_warnings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads)
endfunction()

# anydev_precompile(<target> <more headers>...): reading these is a third of most files' time. <chrono> and <filesystem>
# are left out, since they slow the files that do not need them.
function(anydev_precompile target)
  set(headers algorithm array functional map memory mutex optional ranges set span stdexcept string vector
    fmt/format.h fmt/ranges.h ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

# Its statics outlive exit(), so it must never be unloaded either.
function(anydev_lasting target)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/base/lasting_statics.cpp)
  if(NOT APPLE)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
endfunction()

# One of the two shared libraries, known to users as anydev::<name>.
function(anydev_library target name)
  add_library(${target} SHARED)
  add_library(anydev::${name} ALIAS ${target})
  anydev_internal(${target})
  anydev_precompile(${target})
  anydev_lasting(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_definitions(${target} PRIVATE ANYDEV_VERSION="${PROJECT_VERSION}")
  # On macOS each symbol is bound to its own library anyway.
  if(NOT APPLE)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions)
  endif()
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${target} EXPORT anydev INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()
