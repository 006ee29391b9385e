#include "base/launcher.hpp"

#include <poll.h>
#include <unistd.h>
#ifndef __APPLE__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"

namespace anydev::base {

#ifdef __APPLE__

void keep_until_exit(int /*descriptor*/, const std::function<void()>& /*afterwards*/) {}

#else

namespace {

void close_from_to(int first, int last) {
  if (first > last || syscall(SYS_close_range, first, last, 0) == 0) return;
  for (long number = first; number <= std::min<long>(last, 4096); ++number) close(static_cast<int>(number));
}

// Before Linux 5.3 no descriptor tells of a process's end, and `ending` is -1.
void wait_for_parent(pid_t parent, int ending) {
  pollfd ended{ending, POLLIN, 0};
  while (getppid() == parent && poll(&ended, 1, ending >= 0 ? -1 : 50) <= 0) {
  }
}

}  // namespace

void keep_until_exit(int descriptor, const std::function<void()>& afterwards) {
  const pid_t parent = getpid();
  const Descriptor ending(static_cast<int>(syscall(SYS_pidfd_open, parent, 0)));
  // Signals for the whole job must not end the keeper before the command.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // Unlike a fork, a child with no exit signal is not there for a program that waits for all its children.
  const long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (child == 0) {
    setsid();
    prctl(PR_SET_NAME, "anydev-lease");
    const int low = std::min(descriptor, ending.number());
    const int high = std::max(descriptor, ending.number());
    close_from_to(0, low - 1);
    close_from_to(low + 1, high - 1);
    close_from_to(high + 1, INT32_MAX);
    wait_for_parent(parent, ending.number());
    afterwards();
    _exit(0);
  }
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child < 0) throw std::system_error(error, std::generic_category());
}

#endif

std::error_code check_program(const std::string& name) {
  std::errc error = std::errc::no_such_file_or_directory;
  if (name.empty()) return std::make_error_code(error);
  const char* path = std::getenv("PATH");
  const bool is_searched_for = !name.contains('/');
  // Without the variable, the C library looks in these folders.
  for (const std::string_view folder : split(!is_searched_for ? "" : path != nullptr ? path : "/bin:/usr/bin", ':')) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    if (std::error_code ignored; access(file.c_str(), X_OK) == 0) {
      if (!is_directory(file, ignored)) return {};
      error = std::errc::permission_denied;
    } else if (errno == EACCES && (!is_searched_for || exists(file.string()))) {
      error = std::errc::permission_denied;
    }
  }
  return std::make_error_code(error);
}

std::error_code become(std::vector<std::string> arguments, const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  execvp(arguments.at(0).c_str(), pointers.data());
  return {errno, std::generic_category()};
}

}  // namespace anydev::base
