#include "runtime/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/fork.hpp"
#include "base/fork_locks.hpp"
#include "base/log.hpp"

namespace anydev::runtime::cpu {
namespace {

/// Several times what waking a sleeping thread costs.
constexpr std::chrono::microseconds spin_time{200};
constexpr std::uint64_t chunks_per_thread = 32;

/// Spins until `ready`, or gives up. It yields often, so that a thread that shares this core is not held up.
bool spin_until(auto ready) {
  if (ready()) return true;
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int turn = 0; turn < 128; ++turn) {
      if (ready()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps apart what different threads change.
struct ThreadPool::State {
  /// Each thread starts on the same share every time, whose data its cache may still hold, and then helps the others.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> next{0};
    std::uint64_t end = 0;
  };

  explicit State(std::uint32_t threads) : shares(threads) {}

  void work(std::size_t thread) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
      Share& share = shares[(thread + i) % shares.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::uint64_t first = share.next.fetch_add(chunk, std::memory_order_relaxed);
        if (first < share.end) function(context, first, std::min(first + chunk, share.end));
      }
    }
  }

  void serve(std::size_t thread) {
    for (std::uint32_t seen = 0; !stopping;) {
      if (!spin_until([&] { return epoch.load() != seen; })) epoch.wait(seen);
      seen = epoch.load();
      // Announce first and look second, while the caller closes first and looks second: one must see the other.
      ++helpers;
      if (open && (provision.reserve == nullptr || provision.reserve(provision.bytes))) work(thread);
      if (--helpers == 0) helpers.notify_one();
    }
  }

  void announce() {
    ++epoch;
    epoch.notify_all();
  }

  base::FreeAfterFork in_use;
  /// The process that started the workers, by its fork generation.
  std::optional<std::uint32_t> started_in;

  alignas(64) std::atomic<std::uint32_t> epoch{0};
  std::atomic<std::uint32_t> helpers{0};
  std::atomic<bool> open{false};
  std::atomic<bool> stopping{false};
  Provision provision;
  Function function = nullptr;
  const void* context = nullptr;
  std::uint64_t chunk = 1;
  /// Apart from the line above, which each job changes.
  alignas(64) std::vector<Share> shares;
};

ThreadPool::ThreadPool(std::uint32_t threads) : state_(std::make_shared<State>(threads)) {}

ThreadPool::~ThreadPool() {
  state_->stopping = true;
  state_->announce();
}

void ThreadPool::run(std::uint64_t count, std::uint64_t grain, Provision provision, const void* context,
                     Function function) {
  State& state = *state_;
  const std::uint64_t threads = state.shares.size();
  std::unique_lock lock(state.in_use, std::defer_lock);
  if (threads == 1 || count < 2 * grain || !lock.try_lock()) return function(context, 0, count);

  if (const std::uint32_t process = base::fork_generation(); std::exchange(state.started_in, process) != process) {
    // A forked child has none of its parent's workers, though they may have been at a job at that moment.
    state.helpers = 0;
    state.open = false;
    try {
      for (std::size_t thread = 1; thread < threads; ++thread)
        std::thread([shared = state_, thread] { shared->serve(thread); }).detach();
    } catch (const std::system_error& error) {
      base::log(std::string("running on fewer threads: ") + error.what());
    }
  }

  state.provision = provision;
  state.function = function;
  state.context = context;
  state.chunk = std::max(grain, count / (threads * chunks_per_thread));
  const std::uint64_t share = std::max(grain, (count + threads - 1) / threads);
  for (std::uint64_t thread = 0; thread < threads; ++thread) {
    state.shares[thread].next.store(thread * share, std::memory_order_relaxed);
    state.shares[thread].end = std::min(count, (thread + 1) * share);
  }
  state.open = true;
  state.announce();
  state.work(0);

  state.open = false;
  if (spin_until([&] { return state.helpers.load() == 0; })) return;
  while (const std::uint32_t helpers = state.helpers.load()) state.helpers.wait(helpers);
}

}  // namespace anydev::runtime::cpu
