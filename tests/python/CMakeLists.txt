# tests/engines uses this too.
add_executable(simulated_machine simulated_machine.cpp)
anydev_warnings(simulated_machine)
target_include_directories(simulated_machine PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulated_machine PRIVATE simulator)

if(NOT ANYDEV_PYTHON)
  message(NOTICE "The Python package's tests are left out: they need -DANYDEV_PYTHON=ON")
  return()
endif()

add_test(NAME Python.ThePackageWorksOnSimulatedMachines
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${Python_EXECUTABLE} ${PROJECT_BINARY_DIR})
add_test(NAME Python.TheStubIsWhatTheTargetPythonStubWrites
  COMMAND sh -c [[stub=$1; shift; "$@" _core.pyi && diff -u "$stub" _core.pyi]] -
          ${PROJECT_SOURCE_DIR}/python/anydev/_core.pyi ${write_stub})

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
  # Python is not instrumented, has no C++ library for the sanitizer to wrap, and does not free all at exit.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_tests_properties(Python.ThePackageWorksOnSimulatedMachines Python.TheStubIsWhatTheTargetPythonStubWrites PROPERTIES
    ENVIRONMENT "LD_PRELOAD=${sanitizer} libstdc++.so.6;LSAN_OPTIONS=detect_leaks=0")
endif()
