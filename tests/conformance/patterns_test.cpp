// Patterns of access that the CPU has faster ways for, at the edges of those ways, held to the interpreter.

#include "conformance/as_interpreted.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint32_t block = 96;
constexpr uint32_t threads = 2 * block;
constexpr Launch grid{.threads = threads, .block = block};

template <class T>
k::U32 mixed(const k::U32& sum, const k::Value<T>& x) {
  if constexpr (sizeof(T) == 8) return sum * 3 + k::cast<uint32_t>(x) + k::cast<uint32_t>(x >> 32) * 5;
  return sum * 3 + k::cast<uint32_t>(x);
}

/// Each thread walks a row of a length of its own, and the last one ends with the buffer or past it.
template <class T, uint32_t Step, class Index = uint32_t>
void check_rows(const Client& client) {
  const Kernel walk{"walk", [](k::In<T> rows, k::U32 pitch, k::Out<uint32_t> sums) {
                      auto t = k::global_id().x;
                      k::exit_if(t % 29 == 0);
                      k::Var<uint32_t> sum;
                      for (auto j : k::range(1, pitch - (t + 1) % 3 * 6, Step)) {
                        auto at = k::cast<Index>(t) * k::cast<Index>(pitch) + k::cast<Index>(j);
                        sum = mixed<T>(sum, rows[at]);
                        for (auto _ : k::when(sum % 4 != 0)) sum = mixed<T>(sum, rows[at - 1]);
                      }
                      sums[t] = sum;
                    }};
  constexpr uint32_t pitch = 38;
  for (const uint32_t missing : {0, 1, 50}) {
    expect_as_interpreted(client, missing != 0, [&](const Client& on) {
      auto sums = on.zeros<uint32_t>(threads);
      on.launch(walk, grid, scrambled<T>(on, threads * pitch).slice(0, threads * pitch - missing), pitch, sums);
      return sums;
    });
  }
}

TEST_P(Conformance, ThreadsWalkRowsOfTheirOwn) {
  check_rows<std::uint8_t, 1>(client());
  check_rows<std::uint16_t, 3, int>(client());
  check_rows<uint32_t, 1, uint64_t>(client());
  check_rows<uint32_t, 2>(client());
  check_rows<uint64_t, 1>(client());
}

TEST_P(Conformance, AWalkSeesWhatWasWrittenAheadOfIt) {
  const Kernel carry{"carry",
                     [](k::Config<bool> in_place, k::InOut<uint32_t> from, k::InOut<uint32_t> to, k::U32 pitch) {
                       auto first = k::global_id().x * pitch;
                       for (auto j : k::range(pitch - 1))
                         (*in_place ? from : to)[first + j + 1] = from[first + j] * 3 + j;
                     }};
  for (const bool in_place : {false, true}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto rows = scrambled<uint32_t>(on, threads * 21);
      on.launch(carry, grid, in_place, rows, rows, 21);
      return rows;
    });
  }
}

TEST_P(Conformance, NeighbouringReadsSeeWritesAndBarriersBetweenThem) {
  const Kernel swap{"swap", [](k::InOut<uint32_t> x, k::InOut<uint32_t> same, k::U32 pitch, k::Out<uint32_t> sums) {
                      k::Shared<uint32_t> near(std::size_t{block + 1} * 7);
                      auto t = k::thread_rank();
                      auto at = k::global_id().x * pitch;
                      k::Var<uint32_t> sum = x[at];
                      same[at + 1] = sum + 1;
                      for (uint32_t n = 1; n < 4; ++n) sum = sum * 3 + x[at + n];
                      for (uint32_t n = 0; n < 7; ++n) near[t * 7 + n] = sum + n;
                      sum = sum * 3 + near[t * 7] + near[t * 7 + 1];
                      near[t * 7 + 2] = sum;
                      sum = sum * 3 + near[t * 7 + 2] + near[t * 7 + 3];
                      k::barrier();
                      near[(block - 1 - t) * 7 + 4] = sum;
                      sum = near[t * 7 + 5];
                      k::barrier();
                      sums[k::global_id().x] = near[t * 7 + 4] + sum * 3;
                    }};
  expect_as_interpreted(client(), false, [&](const Client& on) {
    const auto x = scrambled<uint32_t>(on, threads * 9);
    auto sums = on.zeros<uint32_t>(threads);
    on.launch(swap, grid, x, x, 9, sums);
    return sums;
  });
}

template <class T>
void check_gathered_fields(const Client& client) {
  const Kernel pick{"pick", [](k::In<Vec<T, 3>> table, k::I32 first, k::U32 count, k::Out<uint32_t> sums) {
                      auto at = k::cast<int>(k::global_id().x * k::global_id().x * 7 % count) + first;
                      k::Var<uint32_t> sum;
                      for (const int shift : {0, -1}) {
                        auto element = table[at + shift];
                        sum = mixed<T>(mixed<T>(mixed<T>(sum, element.z), element.x), element.y);
                      }
                      sums[k::global_id().x] = sum;
                    }};
  for (const auto& [first, count] : {std::pair(1, 23U), {1, 39U}, {0, 23U}, {37, 5U}}) {
    expect_as_interpreted(client, first != 1, [&, first = first, count = count](const Client& on) {
      auto sums = on.zeros<uint32_t>(threads);
      on.launch(pick, grid, scrambled<Vec<T, 3>>(on, 64).slice(8, 40), first, count, sums);
      return sums;
    });
  }
}

TEST_P(Conformance, ThreadsGatherWholeStructs) {
  check_gathered_fields<std::uint8_t>(client());
  check_gathered_fields<uint32_t>(client());
  check_gathered_fields<uint64_t>(client());
}

/// Each thread stores `Stride` elements from its neighbour, and must leave those between as they were.
template <class T, int Stride>
void check_spaced_stores(const Client& client) {
  const Kernel space{"space", [](k::I32 first, k::U32 idle, k::Out<T> y) {
                       auto t = k::global_id().x;
                       k::exit_if(t == idle);
                       y[first + k::cast<int>(t) * Stride] = k::cast<T>(t + 1);
                     }};
  constexpr int reach = (threads - 1) * (Stride < 0 ? -Stride : Stride);
  for (const auto& [shift, idle] : {std::pair(0, threads), {0, 40U}, {1, threads}, {-1, threads}, {-1, 40U}}) {
    expect_as_interpreted(client, shift != 0, [&](const Client& on) {
      auto y = scrambled<T>(on, reach + 33);
      on.launch(space, grid, (Stride < 0 ? reach : 0) + shift, idle, y.slice(16, reach + 1));
      return y;
    });
  }
}

TEST_P(Conformance, ThreadsStoreApartFromEachOther) {
  check_spaced_stores<std::uint8_t, 7>(client());
  check_spaced_stores<uint32_t, -6>(client());
  check_spaced_stores<uint32_t, 9>(client());
  check_spaced_stores<uint64_t, 8>(client());
}

/// Each thread stores `Fields` neighbours out of order, and reads one back in between, through another argument.
template <class T, int Fields, int Pitch>
void check_records(const Client& client) {
  const Kernel fill{"fill", [](k::I32 shift, k::U32 idle, k::In<T> x, k::Out<T> y) {
                      auto t = k::global_id().x;
                      k::exit_if(t == idle);
                      auto first = k::cast<int>(t) * Pitch + shift;
                      y[first + 1] = k::cast<T>(t * 3);
                      k::Value<T> seen = x[t * Pitch + 1];
                      for (int n = 2; n <= Fields; ++n)
                        y[first + n % Fields] = k::cast<T>(k::cast<uint32_t>(seen) + t * 5 + n);
                    }};
  constexpr uint32_t count = (threads - 1) * Pitch + Fields;
  for (const auto& [shift, idle, same] : {std::tuple(0, threads, false),
                                          {0, threads, true},
                                          {0, 40U, false},
                                          {1, threads, false},
                                          {-1, threads, false}}) {
    expect_as_interpreted(client, shift != 0, [&](const Client& on) {
      auto y = scrambled<T>(on, count + 32);
      on.launch(fill, grid, shift, idle, same ? y.slice(16, count) : scrambled<T>(on, count), y.slice(16, count));
      return y;
    });
  }
}

TEST_P(Conformance, ThreadsStoreRecordsOfTheirOwn) {
  check_records<std::uint8_t, 3, 3>(client());
  check_records<uint64_t, 2, 2>(client());
  check_records<uint32_t, 4, 4>(client());
  check_records<uint32_t, 4, 5>(client());
  check_records<uint32_t, 7, 7>(client());
  check_records<uint32_t, 18, 21>(client());
}

TEST_P(Conformance, ARecordMayStartInsideAStruct) {
  const Kernel straddle{"straddle", [](k::U32 pitch, k::Out<Vec<uint32_t, 3>> y) {
                          auto t = k::global_id().x;
                          y[t * pitch + 1] = {t, t + 1000, t + 2000};
                          y[t * pitch].z = t + 3000;
                          y[t * pitch].y = t + 4000;
                        }};
  for (const uint32_t missing : {0, 1}) {
    expect_as_interpreted(client(), missing != 0, [&](const Client& on) {
      auto y = scrambled<uint32_t>(on, threads * 6);
      on.launch(straddle, grid, 2, y.as<Vec<uint32_t, 3>>().slice(0, threads * 2 - missing));
      return y;
    });
  }
}

TEST_P(Conformance, TheRowsOfABlockMayWalkTheSameRowsOrOthers) {
  const Kernel walk{"walk", [](k::In<uint32_t> rows, k::U32 pitch, k::U32 apart, k::Out<uint32_t> sums) {
                      auto at = k::global_id();
                      k::Var<uint32_t> sum;
                      for (auto j : k::range(pitch)) sum = sum * 3 + rows[(at.x + at.y / 3 * apart) * pitch + j];
                      sums[at.y * 16 + at.x] = sum + at.y;
                    }};
  for (const uint32_t apart : {0, 1}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto sums = on.zeros<uint32_t>(128);
      on.launch(walk, {.blocks = 1, .block = {16, 8}}, scrambled<uint32_t>(on, 20 * 19), 19, apart, sums);
      return sums;
    });
  }
}

TEST_P(Conformance, ThreadsScatterOverASmallBufferOrALargeOne) {
  const Kernel scatter{"scatter", [](k::In<uint32_t> places, k::Out<uint64_t> y) {
                         auto t = k::global_id().x;
                         y[places[t]] = k::cast<uint64_t>(t + 1) * 0x100000001U;
                       }};
  for (const uint32_t count : {199, 140'009}) {
    for (const uint32_t stray : {count - 1, count}) {
      expect_as_interpreted(client(), stray == count, [&](const Client& on) {
        auto y = on.zeros<uint64_t>(count + 1);
        const auto places = tabulate(threads, [&](uint32_t t) { return t == 70 ? stray : t * 7919 % (count - 1); });
        on.launch(scatter, grid, on.upload(places), y.slice(0, count));
        return y;
      });
    }
  }
}

TEST_P(Conformance, IndicesThatAreMostlyCloseNeedNotBe) {
  const Kernel scale{"scale", [](k::In<uint32_t> x, k::U32 over, k::U32 under, k::Out<uint32_t> y) {
                       auto t = k::global_id().x;
                       y[t] = x[t * over / under] + 3 * x[t / under] + 5 * x[t % under];
                     }};
  for (const auto& [over, under] : {std::pair(1U, 2U), {15U, 16U}, {16U, 15U}, {8U, 7U}, {1U, 50U}, {13U, 7U}}) {
    expect_as_interpreted(client(), over == 13, [&, over = over, under = under](const Client& on) {
      auto y = on.zeros<uint32_t>(threads);
      on.launch(scale, grid, scrambled<uint32_t>(on, 400).slice(0, 220), over, under, y);
      return y;
    });
  }
}

template <class T>
void check_common_divisors(const Client& client) {
  const Kernel divide{"divide", [](k::Value<T> divisor, k::Out<Vec<T, 2>> results) {
                        // Multiples of the divisor and their neighbours, from both ends of the type.
                        auto t = k::global_id().x;
                        auto end = k::cast<T>(t / 6 % 2 * 0x80000000U - t / 3 % 2 - t / 12 * 0x1234567U);
                        auto x = end - k::select(t < 12, 0, end % divisor + 1 - k::cast<T>(t % 3));
                        results[t] = {x / divisor, x % divisor};
                      }};
  for (const uint32_t divisor : {0U, 1U, 3U, 49U, 771U, 65537U, 0x7FFFFFFFU, 0x80000000U, 0xFFFFFFCFU, 0xFFFFFFFFU}) {
    expect_as_interpreted(client, false, [&](const Client& on) {
      auto results = on.zeros<Vec<T, 2>>(threads);
      on.launch(divide, grid, static_cast<T>(divisor), results);
      return results;
    });
  }
}

TEST_P(Conformance, DivisionByAnArgumentIsExact) {
  check_common_divisors<int>(client());
  check_common_divisors<uint32_t>(client());
}

void check_large_result(const Client& client) {
  const Kernel number{"number", [](k::Out<uint32_t> x) {
                        auto i = k::global_id().x;
                        for (auto _ : k::when((i < x.size()) & (i % 1001 != 0))) x[i] = i;
                      }};
  constexpr uint32_t count = (1 << 24) + 77;
  for (const uint32_t first : {0, 1}) {
    const auto x = client.zeros<uint32_t>(count + 1).slice(first, count);
    client.launch(number, {.threads = count}, x);
    uint32_t next = 0;
    EXPECT_TRUE(std::ranges::all_of(client.download(x), [&](uint32_t value) {
      const uint32_t i = next++;
      return value == (i % 1001 != 0 ? i : 0);
    }));
  }
}

TEST(Cpu, AResultLargerThanTheCachesIsWholeAtAnyAlignment) {
  for (const std::string& subject : subjects()) {
    SCOPED_TRACE(subject);
    if (subject.starts_with("cpu/")) check_large_result(client_of(subject));
  }
}

TEST_P(Conformance, ThreadsThatTakeFromOneCounterGetPlacesThatDoNotOverlap) {
  const Kernel take{"take", [](k::InOut<uint32_t> counters, k::U32 share, k::InOut<uint32_t> covered) {
                      auto t = k::global_id().x;
                      k::exit_if(t % 7 == 3);
                      auto first = k::atomic_add(counters[t / share], t % 3);
                      for (auto n : k::range(t % 3)) k::atomic_add(covered[first + n], 1);
                    }};
  for (const uint32_t share : {threads, 70U}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto covered = on.zeros<uint32_t>(900);
      on.launch(take, grid, on.upload(std::vector{5U, 300U, 600U}), share, covered);
      return covered;
    });
  }
}

TEST_P(Conformance, TalliesAddToWhatIsThereAndFaultOutOfRange) {
  const Kernel tally{"tally", [](k::U32 bins, k::InOut<int> sums, k::InOut<int> least, k::InOut<float> halves) {
                       auto t = k::cast<int>(k::global_id().x);
                       auto bin = k::global_id().x * 13 % bins;
                       k::atomic_add(sums[bin], t - 90);
                       k::atomic_add(sums[0], 1);
                       k::atomic_min(least[bin], 40 - t);
                       k::atomic_add(halves[bin], 0.5);
                     }};
  for (const uint32_t bins : {7, 10, 11}) {
    expect_as_interpreted(client(), bins > 10, [&](const Client& on) {
      auto all = on.upload(tabulate(32, [](uint32_t i) { return i < 20 ? 1 - static_cast<int>(i) * 9 : 0; }));
      on.launch(tally, grid, bins, all.slice(0, 10), all.slice(10, 10), all.slice(20, 10).as<float>());
      return all;
    });
  }
}

TEST_P(Conformance, AThreadSeesItsOwnAtomicThroughAnotherArgument) {
  const Kernel mark{"mark", [](k::InOut<uint32_t> counts, k::In<uint32_t> same, k::U32 turns, k::Out<uint32_t> seen) {
                      auto t = k::global_id().x;
                      for (auto turn : k::range(turns)) k::atomic_add(counts[t], turn);
                      seen[t] = same[t];
                    }};
  const auto counts = client().zeros<uint32_t>(threads);
  const auto seen = client().zeros<uint32_t>(threads);
  client().launch(mark, grid, counts, counts, 3, seen);
  EXPECT_EQ(client().download(seen), std::vector<uint32_t>(threads, 3));
}

}  // namespace
}  // namespace anydev::testing
