#pragma once

#include <cstdint>
#include <memory>

namespace anydev::runtime::cpu {

/// Memory that a worker must have before it takes part in a job.
struct Provision {
  /// Gives false if the calling thread cannot have that much.
  bool (*reserve)(std::uint64_t bytes) noexcept = nullptr;
  std::uint64_t bytes = 0;
};

/// Spreads a range of items over threads, of which the caller is one. Workers start on first use, spin briefly after a
/// job so that the next finds them awake, and then sleep. The caller never waits for a worker that has not begun, so a
/// job also finishes if they are descheduled. A forked child starts workers of its own.
class ThreadPool {
 public:
  explicit ThreadPool(std::uint32_t threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `work(first, last)`, which must not throw, for ranges that cover 0 to `count`, each of `grain` items or more
  /// where there are that many. While the pool serves another thread, the caller does all the work.
  template <class Work>
  void run(std::uint64_t count, std::uint64_t grain, const Work& work, Provision provision = {}) {
    run(count, grain, provision, &work, [](const void* context, std::uint64_t first, std::uint64_t last) {
      (*static_cast<const Work*>(context))(first, last);
    });
  }

 private:
  using Function = void (*)(const void* context, std::uint64_t first, std::uint64_t last);
  struct State;

  void run(std::uint64_t count, std::uint64_t grain, Provision provision, const void* context, Function function);

  /// Shared with the workers, which are never joined.
  std::shared_ptr<State> state_;
};

}  // namespace anydev::runtime::cpu
