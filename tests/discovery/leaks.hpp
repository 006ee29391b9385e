#pragma once

#include <fcntl.h>
#include <sys/wait.h>

namespace anydev {

inline int open_descriptors() {
  int count = 0;
  for (int number = 0; number < 1024; ++number) count += fcntl(number, F_GETFD) >= 0 ? 1 : 0;
  return count;
}

inline bool has_children() { return waitpid(-1, nullptr, WNOHANG) >= 0; }

}  // namespace anydev
