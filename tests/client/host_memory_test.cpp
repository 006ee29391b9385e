// A program of its own, since it replaces operator new.

#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include <anydev/anydev.hpp>

#include "client/scenarios.hpp"
#include "client/state.hpp"
#include "errors.hpp"
#include "runtime/cpu/backend.hpp"
#include "under_caps.hpp"

namespace {

/// When this counts down to zero, that allocation fails.
thread_local long allocations_until_failure = 0;

/// Of the memory that a thread needs to run blocks.
std::atomic<bool> only_main_thread_gets_scratch = false;
std::atomic<int> scratch_refusals = 0;

}  // namespace

void* operator new(std::size_t bytes) {
  const bool fails = allocations_until_failure == 1;
  if (allocations_until_failure > 0) --allocations_until_failure;
  if (void* memory = fails ? nullptr : std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(bytes); }
void* operator new[](std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
  if (!only_main_thread_gets_scratch || gettid() == getpid()) return operator new(bytes, alignment, std::nothrow);
  ++scratch_refusals;
  return nullptr;
}
void operator delete[](void* memory, std::align_val_t alignment) noexcept { operator delete(memory, alignment); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace anydev {
namespace {

namespace k = lang;

const Kernel twice_kernel{"twice", [](k::InOut<float> x) { x[k::global_id().x] *= 2; }};

float use(const Client& client) {
  const Client stream = client.new_stream();
  const Buffer<float> x = stream.uninitialized<float>(64);
  stream.fill(x, 1);
  Graph graph(stream);
  graph.add(twice_kernel, {.threads = 64, .block = 64}, x);
  graph.replay();
  stream.profile([&] { graph.replay(); });
  client.wait_for(stream.mark());
  const Tensor numbers = Tensor::upload(client, client.download(x), {8, 8});
  return sum(softmax(numbers.transpose()) + numbers).item<float>();
}

// LLVM, which has no exceptions, is kept out of it by compiling first.
TEST(HostMemory, EachAllocationMayFailAndTheClientGoesOn) {
  const Client client = open("cpu");
  ASSERT_EQ(use(client), 264);
  int failures = 0;
  for (long failing = 1;; ++failing) {
    client.trim();
    allocations_until_failure = failing;
    try {
      const float total = use(client);
      const bool reached = std::exchange(allocations_until_failure, 0) == 0;
      ASSERT_EQ(total, 264);
      if (!reached) break;
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    ASSERT_EQ(client.memory_stats().in_use, 0U) << "after allocation " << failing;
    ASSERT_EQ(use(client), 264) << "after allocation " << failing;
  }
  scenarios::report_faults("allocations of the host", failures);
}

void expect_to_double_many(const Client& client) {
  const Buffer<float> x = client.upload(std::vector(1 << 20, 1.0F));
  // So that the pool has something to give up, and would launch again.
  client.uninitialized<float>(1);
  client.launch(twice_kernel, {.threads = x.size()}, x);
  ASSERT_TRUE(client.download(x) == std::vector(x.size(), 2.0F));
}

Client with_four_threads() {
  return detail::make_client(Device::cpu(), runtime::cpu::open("cpu", runtime::cpu::default_target(), 4));
}

TEST(HostMemory, AWorkerThatGetsNoneLeavesItsBlocksToOthers) {
  in_a_child([] {
    only_main_thread_gets_scratch = true;
    const Client client = with_four_threads();
    int launches = 0;
    for (int attempt = 0; attempt < 2000 && launches < 20 && !HasFailure(); ++attempt) {
      expect_to_double_many(client);
      launches += scratch_refusals.exchange(0) != 0 ? 1 : 0;
    }
    scenarios::report_faults("launches with a worker refused", launches);
  });
}

TEST(HostMemory, ThreadsMayFailToStart) {
  in_a_child([] {
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60U);
    ASSERT_EQ(pthread_setattr_default_np(&huge), 0);
    int complaints = 0;
    set_log_callback(
        [&](std::string_view line) { complaints += line.starts_with("running on fewer threads") ? 1 : 0; });
    const Client client = with_four_threads();
    for (int launch = 0; launch < 2; ++launch) expect_to_double_many(client);
    EXPECT_EQ(complaints, 1);
  });
}

/// What `work` throws if the process may map only that much more.
std::optional<Error> failure_with_room(std::uint64_t room, const std::function<void()>& work) {
  const rlimit before = limit_address_space(room);
  std::optional<Error> error = scenarios::failure_of(work);
  setrlimit(RLIMIT_AS, &before);
  return error;
}

// As the room grows, a buffer's pages fail first, and then each worker's stack.
TEST(HostMemory, TheAddressSpaceMayRunOutAtAnyPoint) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer maps memory of its own";
  int limits = 0;
  for (std::uint64_t room = 0; room <= 40 << 20; room += 2 << 20, ++limits) {
    in_a_child([&] {
      SCOPED_TRACE(room);
      const Client client = with_four_threads();
      client.launch(twice_kernel, {.threads = 0}, Buffer<float>());
      float last = 0;
      const std::optional<Error> error = failure_with_room(room, [&] {
        const Buffer<float> x = client.uninitialized<float>(1 << 20);
        client.fill(x, 1);
        client.launch(twice_kernel, {.threads = x.size()}, x);
        client.download(x.slice(x.size() - 1, 1), std::span(&last, 1));
      });
      EXPECT_TRUE(error ? error->reason() == Reason::out_of_memory : last == 2 && room != 0);
      expect_to_double_many(client);
    });
  }
  scenarios::report_faults("limits on the address space", limits);
}

TEST(HostMemory, TheAddressSpaceMayBeTooSmallToCompileIn) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer maps memory of its own";
  constexpr std::uint64_t ample = 96 << 20;
  int limits = 0;
  for (const bool is_first_kernel : {true, false}) {
    for (std::uint64_t room = 2 << 20; room <= ample; room += 2 << 20, ++limits) {
      in_a_child([&] {
        SCOPED_TRACE(room);
        setenv("ANYDEV_CACHE_DIR", "/dev/null", 1);
        const Client client = with_four_threads();
        const Tensor x = Tensor::zeros(client, {4, 4});
        if (!is_first_kernel) x + x;
        const std::optional<Error> error = failure_with_room(room, [&] { softmax(x); });
        EXPECT_TRUE(!error || (room != ample && says(*error, Reason::out_of_memory)));
        EXPECT_EQ(softmax(x).download<float>(), std::vector(16, 0.25F));
      });
    }
  }
  scenarios::report_faults("limits on the address space while compiling", limits);
}

}  // namespace
}  // namespace anydev
