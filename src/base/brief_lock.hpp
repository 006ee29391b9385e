#pragma once

#include <atomic>

namespace anydev::base {

/// A mutex that takes one locked instruction where `std::mutex` takes two, since it wakes no one: waiters poll, and
/// soon sleep between polls. It is for what is mostly held for nanoseconds.
class BriefLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) await_release();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  void await_release() const;

  std::atomic<bool> held_{false};
};

}  // namespace anydev::base
