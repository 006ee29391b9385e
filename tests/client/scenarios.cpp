#include "client/scenarios.hpp"

#include <gtest/gtest.h>
#include <malloc.h>

#include <atomic>
#include <iostream>
#include <latch>
#include <mutex>
#include <random>
#include <thread>

#include <anydev/anydev.hpp>

#include "errors.hpp"
#include "in_a_child.hpp"

namespace anydev::scenarios {
namespace {

namespace k = lang;
using Ints = std::vector<int>;

const Kernel append{"append", [](k::Config<int>, k::I32 digit, k::InOut<int> x) {
                      k::exit_if(k::global_id().x >= x.size());
                      x[k::global_id().x] = x[k::global_id().x] * 10 + digit;
                    }};

/// Each value of the configuration has code of its own.
const Kernel add{"add", [](k::Config<int> amount, k::In<int> from, k::Out<int> to) {
                   auto i = k::global_id().x;
                   for (auto _ : k::when(i < to.size())) to[i] = from[i] + *amount;
                 }};

struct Filled {
  Buffer<int> buffer;
  int value = 0;
};

/// Buffers that are whole, which any thread may read, and drop by putting another in the place.
class Shelf {
 public:
  Filled look(std::size_t place) {
    const std::scoped_lock lock(mutex_);
    return places_.at(place % places_.size());
  }
  void put(std::size_t place, Filled filled) {
    const std::scoped_lock lock(mutex_);
    std::swap(places_.at(place % places_.size()), filled);
  }

 private:
  std::mutex mutex_;
  std::array<Filled, 16> places_;
};

void pass_buffers_around(const Client& stream, Shelf& shelf, std::uint32_t seed, int size_bits) {
  std::minstd_rand random(seed);
  for (int turn = 0; turn < 100; ++turn) {
    const Filled old = shelf.look(random());
    Filled made{stream.uninitialized<int>(old.buffer.size()), old.value};
    if (old.buffer.empty() || random() % 4 == 0) {
      made.buffer = stream.uninitialized<int>(1 + random() % (std::size_t{2} << random() % size_bits));
      stream.fill(made.buffer, made.value = turn);
    } else if (random() % 2 == 0) {
      stream.copy(old.buffer, made.buffer);
    } else {
      stream.launch(add, {.threads = made.buffer.size(), .block = 32}, 3, old.buffer, made.buffer);
      made.value += 3;
    }
    if (random() % 64 == 0) stream.trim();
    ASSERT_TRUE(stream.download(made.buffer) == std::vector(made.buffer.size(), made.value));
    shelf.put(random(), std::move(made));
  }
}

}  // namespace

void use_everything(const Client& client, int program, const std::function<void()>& before_tidying) {
  const Client first = client.new_stream();
  const Client second = client.new_stream();
  const auto x = first.zeros<int>(4);
  first.upload(Ints{1}, x.slice(0, 1));
  first.fill(x.slice(1, 1), 4);
  first.copy(x.slice(0, 1), x.slice(2, 1));
  first.copy(x.as<std::uint8_t>().slice(4, 1), x.as<std::uint8_t>().slice(12, 1));
  const Launch launch{.threads = x.size(), .block = 32};
  EXPECT_EQ(first.profile([&] { first.launch(append, launch, program, 2, x); }).size(), 1);
  Graph graph(first);
  graph.add(append, launch, program, 3, x);
  graph.replay();
  const Event event = first.mark();
  second.wait_for(event);
  const auto adopted = second.adopt<int>(x.native(), x.size());
  EXPECT_EQ(second.download(adopted), (Ints{123, 423, 123, 423}));
  EXPECT_TRUE(event.done());
  before_tidying();
}

std::optional<Error> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

void report_faults(const char* kind, std::int64_t count) {
  EXPECT_GT(count, 0) << kind;
  std::cout << "Faults injected: " << count << ", " << kind << '\n';
}

void soak(const Client& client, std::uint32_t seed, int size_bits) {
  const std::uint64_t before = client.memory_stats().in_use;
  {
    Shelf shelf;
    std::array<std::jthread, 8> threads;
    for (std::uint32_t i = 0; i < threads.size(); ++i) {
      threads.at(i) = std::jthread(pass_buffers_around, i % 2 == 0 ? client : client.new_stream(), std::ref(shelf),
                                   seed * 8 + i + 1, size_bits);
    }
  }
  EXPECT_EQ(client.memory_stats().in_use, before);
  client.trim();
  client.wait();
}

std::size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void fork_while_busy(const Client& client, int children, const std::function<void()>& checks) {
  const Device device = client.device();
  const auto x = client.zeros<int>(device.is_cpu() && client.properties().processors > 1 ? 1 << 18 : 32);
  const auto launch = [&](int version, std::size_t count) {
    client.launch(append, {.threads = count, .block = 32}, version, 0, client.zeros<int>(count));
    client.wait();
  };
  int version = 0;
  const std::array<std::function<void()>, 5> chores{[&] { launch(0, x.size()); }, [&] { launch(++version, 1); },
                                                    [&] { client.new_stream(); }, [&] { anydev::client(device); },
                                                    [&] {
                                                      client.uninitialized<int>(1 << 20);
                                                      client.trim();
                                                    }};
  std::latch all_began(chores.size());
  std::vector<std::jthread> threads;
  threads.reserve(chores.size());
  for (const auto& chore : chores) {
    threads.emplace_back([&](const std::stop_token& stop) {
      chore();
      all_began.count_down();
      while (!stop.stop_requested()) chore();
    });
  }
  all_began.wait();
  for (int child = 0; child < children && !testing::Test::HasFailure(); ++child) {
    in_a_child([&] {
      alarm(60);  // A child that hangs is a failure, and must not outlive the test.
      checks();
    });
  }
}

void expect_only_the_cpu_to_work(const Client& gpu) {
  const std::vector<std::function<void()>> uses{[&] { gpu.wait(); },
                                                [&] { gpu.zeros<int>(1); },
                                                [&] { gpu.new_stream(); },
                                                [&] { gpu.mark(); },
                                                [&] { gpu.memory_stats(); },
                                                [&] { gpu.trim(); },
                                                [&] { client(gpu.device()); },
                                                [&] { gpu.launch(append, {.threads = 1}, 0, 0, Buffer<int>()); },
                                                [&] { gpu.inspect(append, {.threads = 1}, 0, 0, Buffer<int>()); }};
  for (const auto& use : uses)
    EXPECT_TRUE(says(error_of(std::cref(use)), Reason::forked_after_init)) << &use - uses.data();
  use_everything(open("cpu"), 0);
}

Buffer<int> queue_work(const Client& client, int kernels) {
  const auto from = client.zeros<int>(1024);
  auto to = client.zeros<int>(from.size());
  for (int amount = 3; amount < 3 + kernels; ++amount)
    client.launch(add, {.threads = to.size(), .block = 32}, amount, from, to);
  client.mark();
  return to;
}

}  // namespace anydev::scenarios
