// Each system call with which a lease is taken and given back fails in turn, or is the last that its process makes.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdarg>
#include <iostream>

#include "discovery/leaks.hpp"
#include "leases/fixture.hpp"

namespace {

constexpr int killed = 0;

// Set only in a job, which has one thread. The calls from number `first` to `last` give `error`.
struct Plan {
  int first;
  int last;
  int error;
  /// Only those that would change the file system count.
  bool only_changes = false;
  int calls = 0;
};
std::optional<Plan> plan;

template <class Function, class... Arguments>
auto call(Function* /*ours*/, const char* name, bool changes, Arguments... arguments) {
  auto* real = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  if (!plan || (plan->only_changes && !changes)) return real(arguments...);
  const int number = ++plan->calls;
  if (number < plan->first || number > plan->last) return real(arguments...);
  if (plan->error == killed) std::raise(SIGKILL);
  errno = plan->error;
  return decltype(real(arguments...)){-1};
}

}  // namespace

// These stand in front of the C library's.
int fcntl(int descriptor, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  return call(fcntl, "fcntl", false, descriptor, command, argument);
}

int openat(int folder, const char* name, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return call(openat, "openat", (flags & O_CREAT) != 0 && plan && plan->error != ENOSPC, folder, name, flags, mode);
}

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return call(write, "write", true, descriptor, bytes, size);
}
int flock(int descriptor, int how) noexcept { return call(::flock, "flock", false, descriptor, how); }
int fchmod(int descriptor, mode_t mode) noexcept { return call(fchmod, "fchmod", false, descriptor, mode); }
int unlinkat(int folder, const char* name, int flags) noexcept {
  return call(unlinkat, "unlinkat", false, folder, name, flags);
}

namespace anydev {
namespace {

struct LeaseFaults : Leasing {
  LeaseFaults() {
    for (int added = 0; added < 3; ++added) machine.add(nvidia({{"apis", "cuda"}}));
  }

  // Says what it got, and keeps it until `finish`. It exits with 2 if the fault never came.
  static void take_two(const Plan& fault) {
    const int descriptors = open_descriptors();
    plan = fault;
    const auto say = [](const std::string& line) {
      const auto rest = std::exchange(plan, std::nullopt);
      say_and_stay(line);
      plan = rest;
    };
    try {
      const Lease held = lease(several(2));
      say(name_of(held));
    } catch (const Error& error) {
      say(error.what());
    }
    const bool has_failed = std::exchange(plan, std::nullopt)->calls >= fault.first;
    _exit(open_descriptors() != descriptors ? 1 : has_failed ? 0 : 2);
  }

  void fail_each_call(int error) {
    const Lease other = lease();
    int number = 1;
    for (; !HasFailure(); ++number) {
      SCOPED_TRACE(number);
      Job job([&] { take_two({number, number, error}); });
      const std::string said = job.line();
      if (said == "cuda:1 cuda:2") {
        EXPECT_EQ(attempt(), "busy");
      } else if (error == killed) {
        EXPECT_EQ(said, "");
      } else {
        EXPECT_PRED2(has, said, "leases cannot be kept");
        EXPECT_EQ(attempt(several(2)), "cuda:1 cuda:2");
      }
      const int status = job.finish();
      EXPECT_EQ(attempt(several(2)), "cuda:1 cuda:2");
      EXPECT_EQ(base::list_directory("/dev/shm/").size(), 1U) << "only the other's note is left";
      if (WEXITSTATUS(status) == 2) break;
      EXPECT_EQ(status, error == killed ? SIGKILL : 0);
    }
    EXPECT_GT(number, 25);
    std::cout << number - 1 << " calls failed in turn\n";
  }
};

}  // namespace

TEST_F(LeaseFaults, AfterAnyCallFailsTheCardsAreAllHeldOrAllFree) { fail_each_call(EIO); }

TEST_F(LeaseFaults, AProcessKilledAtAnyCallLeavesNothingHeld) { fail_each_call(killed); }

TEST_F(LeaseFaults, AFullOrReadOnlyFolderCostsOnlyTheHoldersDescription) {
  const DeviceInfo first = select().info;
  for (const int error : {ENOSPC, EROFS}) {
    const Job job([&] { take_two({1, INT32_MAX, error, true}); });
    ASSERT_EQ(job.line(), "cuda:0 cuda:1");
    EXPECT_EQ(attempt(several(2)), "busy");
    EXPECT_EQ(holders(first).at(0).pid, job.id());
    EXPECT_EQ(holders(first).at(0).command, "");
    for (const auto& note : std::filesystem::directory_iterator(machine.path("/dev/shm"))) {
      EXPECT_EQ(note.status().permissions(), std::filesystem::perms{0644}) << "others must see that a waiter lives";
    }
  }
}

}  // namespace anydev
