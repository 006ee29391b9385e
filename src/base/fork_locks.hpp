#pragma once

// A forked child has only the thread that forked, so a plain lock that another thread held would stay locked for ever.

#include <atomic>
#include <cstdint>
#include <forward_list>

#include "base/fork.hpp"

namespace anydev::base {

/// A lock that a forked child finds free. It is for long work that may be cut off at any point and begun again.
class FreeAfterFork {
 public:
  bool try_lock() { return holder_.exchange(this_process()) != this_process(); }
  void lock() {
    while (!try_lock()) holder_.wait(this_process());
  }
  void unlock() {
    holder_ = 0;
    holder_.notify_one();
  }

 private:
  static std::uint32_t this_process() { return fork_generation() + 1; }

  std::atomic<std::uint32_t> holder_{0};
};

/// What `fork` locks first, newest first.
class ForkObstacle {
 public:
  ForkObstacle(const ForkObstacle&) = delete;
  ForkObstacle& operator=(const ForkObstacle&) = delete;

  virtual void before_fork() = 0;
  virtual void after_fork(bool in_child) = 0;

 protected:
  ForkObstacle() = default;
  ~ForkObstacle() = default;

  void enlist();
  void withdraw();
};

/// A mutex that `fork` waits for, so that the child finds whole what it guards. While holding one, call no code of the
/// user's, make or destroy no other, and lock only older ones.
template <class Mutex>
class AwaitedByFork final : ForkObstacle {
 public:
  /// With false it is a plain mutex, for what no child may use.
  explicit AwaitedByFork(bool is_awaited = true) {
    if (is_awaited) enlist();
  }
  ~AwaitedByFork() { withdraw(); }

  Mutex& operator*() { return mutexes_.front(); }

 private:
  void before_fork() override { mutexes_.front().lock(); }
  void after_fork(bool in_child) override { in_child ? void(mutexes_.emplace_front()) : mutexes_.front().unlock(); }

  /// A child starts a new one, since the old may know its holder and its waiters by identities of the parent's.
  std::forward_list<Mutex> mutexes_{1};
};

}  // namespace anydev::base
