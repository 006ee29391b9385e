// A block's threads are fibers. Each wave runs as far as it can before the next, and each thread likewise within its
// wave, so that a missing barrier gives a wrong result.

#include "simulator/gpu/threads.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace simulated::gpu {
namespace {

/// What shared memory starts as: a NaN in every float type.
constexpr unsigned char unset = 0xFF;
constexpr std::size_t guard_bytes = 64;

enum class State { at_shuffle, at_barrier, ended };

// Switching is by the compiler's own longjmp: swapcontext makes a system call, and sanitizers watch the C library's.
using Resume = std::array<void*, 5>;

[[noreturn, gnu::noinline]] void jump_to(Resume& place) { __builtin_longjmp(place.data(), 1); }

struct Fiber {
  Resume resume;
  std::array<std::byte, 1 << 20> stack;
};

struct Lane {
  State state = State::ended;
  std::unique_ptr<Fiber> fiber;
  unsigned word = 0;
  unsigned source = 0;
  unsigned received = 0;
};

Resume scheduler;
std::vector<std::unique_ptr<Fiber>> idle_fibers;
void (*kernel)(const void*);
const void* kernel_arguments;
Lane* lane;
const char* failure;

void pause_at(State state) {
  lane->state = state;
  if (__builtin_setjmp(lane->fiber->resume.data()) == 0) jump_to(scheduler);
}

Thread thread{.rank = 0,
              .block = {},
              .blocks = {},
              .block_size = 0,
              .wave_size = 0,
              .shared = nullptr,
              .barrier = [] { pause_at(State::at_barrier); },
              .shuffle =
                  [](unsigned word, unsigned source) {
                    lane->word = word;
                    lane->source = source;
                    pause_at(State::at_shuffle);
                    return lane->received;
                  },
              .fail =
                  [](const char* why) {
                    failure = why;
                    jump_to(scheduler);
                  }};

[[noreturn]] void start_fiber() {
  lane->fiber = std::make_unique_for_overwrite<Fiber>();
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = lane->fiber->stack.data(), .ss_flags = 0, .ss_size = lane->fiber->stack.size()};
  makecontext(
      &context,
      [] {
        while (true) {
          kernel(kernel_arguments);
          pause_at(State::ended);
        }
      },
      0);
  setcontext(&context);
  std::terminate();
}

void switch_to_lane() {
  if (__builtin_setjmp(scheduler.data()) != 0) return;
  if (!lane->fiber) start_fiber();
  jump_to(lane->fiber->resume);
}

void run_until_pause(Lane& next, unsigned rank) {
  lane = &next;
  thread.rank = rank;
  if (!next.fiber && !idle_fibers.empty()) {
    next.fiber = std::move(idle_fibers.back());
    idle_fibers.pop_back();
  }
  failure = nullptr;
  switch_to_lane();
  if (failure != nullptr) throw std::runtime_error(failure);
  if (next.state == State::ended) idle_fibers.push_back(std::move(next.fiber));
}

State common_state(std::span<const Lane> lanes) {
  if (std::ranges::any_of(lanes, [&](const Lane& other) { return other.state != lanes[0].state; }))
    throw std::runtime_error("some threads wait at a barrier or a shuffle that others do not reach");
  return lanes[0].state;
}

void run_wave(std::span<Lane> wave, unsigned first_rank) {
  while (true) {
    for (unsigned i = 0; i < wave.size(); ++i) run_until_pause(wave[i], first_rank + i);
    if (common_state(wave) != State::at_shuffle) return;
    for (Lane& own : wave) {
      if (own.source >= wave.size()) throw std::runtime_error("a shuffle reads a lane that does not exist");
      own.received = wave[own.source].word;
    }
  }
}

void run_block(std::span<Lane> lanes) {
  do {
    for (unsigned first = 0; first < lanes.size(); first += thread.wave_size)
      run_wave(lanes.subspan(first, std::min(thread.wave_size, thread.block_size - first)), first);
  } while (common_state(lanes) != State::ended);
}

}  // namespace

const Thread& running_thread() { return thread; }

void run_threads(const Grid& grid, void (*entry)(const void*), const void* arguments) {
  std::vector<Lane> lanes(grid.block_size);
  std::vector<unsigned char> shared(grid.shared_bytes + guard_bytes);
  kernel = entry;
  kernel_arguments = arguments;
  std::ranges::copy(grid.blocks, thread.blocks);
  thread.block_size = grid.block_size;
  thread.wave_size = grid.wave_size;
  thread.shared = shared.data();
  auto& [x, y, z] = thread.block;
  for (z = 0; z < grid.blocks[2]; ++z) {
    for (y = 0; y < grid.blocks[1]; ++y) {
      for (x = 0; x < grid.blocks[0]; ++x) {
        std::ranges::fill(shared, unset);
        run_block(lanes);
        if (std::ranges::count(std::span(shared).last(guard_bytes), unset) != guard_bytes)
          throw std::runtime_error("the kernel stores past its shared memory");
      }
    }
  }
}

}  // namespace simulated::gpu
