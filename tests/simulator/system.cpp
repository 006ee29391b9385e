// Stands between a process and the C library. While SIMULATED_ROOT is set, the kernel's files and all run-time
// libraries are looked for under that folder, so a test neither needs nor meets the real machine's.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace {

thread_local bool is_outside = false;

const char* root() { return is_outside ? nullptr : std::getenv("SIMULATED_ROOT"); }

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string moved(const std::string& path) {
  if (root() == nullptr || path == "/dev/null") return path;
  for (const char* tree : {"/proc/", "/sys/", "/dev/", "/usr/share/misc/", "/usr/share/hwdata/"}) {
    if (path.starts_with(tree)) return root() + path;
  }
  return path;
}

}  // namespace

// Lets a simulated driver start a real one, on this thread.
extern "C" void simulated_see_real_machine(bool is_on) { is_outside = is_on; }

// A device node that holds a number fails to open with that errno, even for root.
int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  if (int error = 0;
      moved(path) != path && std::string_view(path).starts_with("/dev/") && std::ifstream(moved(path)) >> error) {
    errno = error;
    return -1;
  }
  return real(open, "open")(moved(path).c_str(), flags, mode);
}

DIR* opendir(const char* path) { return real(opendir, "opendir")(moved(path).c_str()); }

int access(const char* path, int mode) noexcept { return real(access, "access")(moved(path).c_str(), mode); }

int stat(const char* path, struct stat* status) noexcept {
  const int result = real(stat, "stat")(moved(path).c_str(), status);
  if (moved(path) != path) std::ifstream(moved(path) + ".group") >> status->st_gid;
  return result;
}

ssize_t readlink(const char* path, char* target, size_t size) noexcept {
  return real(readlink, "readlink")(moved(path).c_str(), target, size);
}

void* dlopen(const char* name, int flags) noexcept {
  if (root() == nullptr || name == nullptr) return real(dlopen, "dlopen")(name, flags);
  std::string path = name;
  if (path.ends_with("/libwgpu_native.so")) path = "libwgpu_native.so";
  if (!path.starts_with('/')) path = "/usr/lib/" + path;
  return real(dlopen, "dlopen")((path.starts_with(root()) ? path : root() + path).c_str(), flags);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t* mask) noexcept {
  if (root() == nullptr) return real(sched_getaffinity, "sched_getaffinity")(process, size, mask);
  CPU_ZERO_S(size, mask);
  std::ifstream file(root() + std::string("/affinity"));
  for (size_t cpu = 0; file >> cpu;) {
    if (cpu >= size * 8) {
      errno = EINVAL;
      return -1;
    }
    CPU_SET_S(cpu, size, mask);
  }
  return 0;
}

// The signature is the C library's.
// NOLINTBEGIN(modernize-avoid-c-arrays)
int posix_spawn(pid_t* id, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const arguments[], char* const environment[]) {
  if (root() != nullptr && std::string_view(path).ends_with("anydev-probe")) {
    if (std::ifstream(root() + std::string("/no-new-processes"))) return EAGAIN;
    std::ofstream(root() + std::string("/calls"), std::ios::app) << getpid() << " spawn " << arguments[1] << '\n';
  }
  return real(posix_spawn, "posix_spawn")(id, path, actions, attributes, arguments, environment);
}
// NOLINTEND(modernize-avoid-c-arrays)
