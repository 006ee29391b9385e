#include "base/brief_lock.hpp"

#include <chrono>
#include <thread>

namespace anydev::base {

void BriefLock::await_release() const {
  constexpr int eager_polls = 16;
  for (int polls = 0; polls < eager_polls && held_.load(std::memory_order_relaxed); ++polls) std::this_thread::yield();
  while (held_.load(std::memory_order_relaxed)) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

}  // namespace anydev::base
