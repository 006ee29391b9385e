anydev_test(leases_test LIBRARIES simulator
  SOURCES choice_test.cpp exec_test.cpp faults_test.cpp folder_test.cpp job.cpp launcher_test.cpp lifetime_test.cpp
          waiting_test.cpp)
target_compile_definitions(leases_test PRIVATE ANYDEV_COMMAND="$<TARGET_FILE:anydev_command>")
