// Loops that the CPU runs along each thread's own row, and near misses that it must not, held to the interpreter.

#include "conformance/as_interpreted.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint32_t threads = 150;
constexpr Launch grid{.threads = threads, .block = 50};
constexpr uint32_t pitch = 83;

/// Rows end at every place in a vector, and some are empty. The last is whole.
k::U32 own_length(const k::U32& whole) { return whole - (threads - 1 - k::global_id().x) * 7 % (whole + 1); }

template <class T, class Index>
void check_maps(const Client& client) {
  const Kernel map{
      "map", [](k::In<T> from, k::In<uint32_t> weights, k::U32 whole, k::InOut<T> to) {
        const auto t = k::global_id().x;
        k::exit_if(t % 29 == 0);
        const k::Bool odd = t * t % 3 == 1;
        const auto first = k::cast<Index>(t * whole);
        for (auto j : k::range(k::cast<Index>(own_length(whole)))) {
          const auto term = k::cast<uint32_t>(from[first + j]) * k::cast<uint32_t>(from[j]) + weights[t % whole];
          to[first + j] = k::cast<T>(k::select(odd, term + k::cast<uint32_t>(j), k::cast<uint32_t>(to[first + j]) ^ t));
        }
      }};
  struct Lack {
    uint32_t from = 0;
    uint32_t weights = 0;
    uint32_t to = 0;
  };
  for (const Lack lack : {Lack{}, {.from = 1}, {.weights = 1}, {.to = 1}, {.to = 3 * pitch}}) {
    expect_as_interpreted(client, lack.from + lack.weights + lack.to != 0, [&](const Client& on) {
      auto to = scrambled<T>(on, threads * pitch + 1);
      on.launch(map, grid, scrambled<T>(on, threads * pitch + 5).slice(5, threads * pitch - lack.from),
                scrambled<uint32_t>(on, pitch - lack.weights), pitch, to.slice(0, threads * pitch - lack.to));
      return to;
    });
  }
}

TEST_P(Conformance, ThreadsMapRowsOfTheirOwn) {
  check_maps<std::uint8_t, uint32_t>(client());
  check_maps<uint32_t, int>(client());
  check_maps<uint64_t, uint64_t>(client());
}

TEST_P(Conformance, ThreadsTotalRowsOfTheirOwn) {
  const Kernel total{"total", [](k::In<int> x, k::U32 whole, k::I32 first, k::Out<int> totals) {
                       const auto t = k::global_id().x;
                       k::Var<int> sum = k::cast<int>(t);
                       k::Var<int> least = 1 << 30;
                       k::Var<int> most = -5;
                       k::Var<int> common = -2;
                       const auto start = k::cast<int>(t * whole);
                       for (auto _ : k::when(t % 5 != 1)) {
                         for (auto j : k::range(first, k::cast<int>(own_length(whole)) + first)) {
                           const k::I32 term = x[start + j + 3];
                           sum += term * j + 1;
                           least = k::min(term >> 4 | 1 << 28, least);
                           most = k::max(most, term | 1 << 31);
                           common &= term | ~(1 << j);
                         }
                       }
                       totals[4 * t] = sum;
                       totals[4 * t + 1] = least;
                       totals[4 * t + 2] = most;
                       totals[4 * t + 3] = common;
                     }};
  for (const int first : {-3, -4, -2}) {
    expect_as_interpreted(client(), first != -3, [&](const Client& on) {
      auto totals = on.zeros<int>(std::size_t{threads} * 4);
      on.launch(total, grid, scrambled<int>(on, threads * pitch), pitch, first, totals);
      return totals;
    });
  }
}

TEST_P(Conformance, ARowsStoresKeepTheirPlaceAmongWhatItsLoopCarries) {
  const Kernel carry{"carry", [](k::In<uint32_t> from, k::U32 whole, k::InOut<uint32_t> to) {
                       const auto t = k::global_id().x;
                       k::Var<uint32_t> hash;
                       const auto along_the_row = [&](const auto& turn) {
                         for (auto j : k::range(t * whole, t * whole + own_length(whole))) turn(j);
                       };
                       along_the_row([&](const k::U32& j) {
                         to[j] = from[j] + j;
                         hash = hash * 3 + to[j];
                       });
                       along_the_row([&](const k::U32& j) {
                         hash = hash * 3 + to[j];
                         to[j] = to[j] * 5;
                       });
                       along_the_row([&](const k::U32& j) {
                         hash += to[j];
                         to[j] = hash;
                       });
                       k::Var<uint32_t> cursor = 1;
                       for (auto j : k::range(whole - 1)) {
                         to[t * whole + j] = j;
                         hash = hash * 3 + to[t * whole + cursor];
                         cursor += 1;
                       }
                       k::Var<uint32_t> last;
                       along_the_row([&](const k::U32& j) {
                         last = to[j];
                         to[j] = last ^ hash;
                       });
                       to[threads * whole + t] = hash + last;
                     }};
  for (const uint32_t whole : {pitch, 3U}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto to = on.zeros<uint32_t>(std::size_t{threads} * (whole + 1));
      on.launch(carry, grid, scrambled<uint32_t>(on, threads * whole), whole, to);
      return to;
    });
  }
}

TEST_P(Conformance, EachElementOfARowTakesItsOwnBranch) {
  const Kernel branch{"branch", [](k::In<uint32_t> from, k::U32 whole, k::U32 shift, k::InOut<uint32_t> to) {
                        const auto t = k::global_id().x;
                        const auto first = t * (whole + 1);
                        for (auto j : k::range(own_length(whole))) {
                          k::Var<uint32_t> x = from[first + j] >> 7U;
                          k::continue_if(x % 5 == 0);
                          for (auto _ : k::when(x % 3 == 0)) {
                            for (auto _ : k::when(j < t)) to[first + j] = x;
                            x = to[first + j] * 3;
                          }
                          for (auto _ : k::otherwise()) to[first + shift + j] += j;
                          for (auto _ : k::when(x % 2 == 0)) to[first + j] ^= x;
                        }
                        k::Var<uint32_t> hash;
                        for (auto j : k::range(own_length(whole))) {
                          hash = hash * 3 + j;
                          for (auto _ : k::when(hash % 7 == 0)) to[first + j] = j;
                        }
                        for (auto j : k::range(own_length(whole))) {
                          for (auto _ : k::when(from[first + j] % 4 == 0)) {
                            hash = hash * 3 + j;
                            to[first + j] = t;
                          }
                        }
                        to[first + whole] = hash;
                      }};
  for (const uint32_t shift : {0, 1}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto to = scrambled<uint32_t>(on, threads * (pitch + 1));
      on.launch(branch, grid, scrambled<uint32_t>(on, threads * (pitch + 1)), pitch, shift, to);
      return to;
    });
  }
}

TEST_P(Conformance, RowsAreReadAndWrittenBackwards) {
  const Kernel flip{"flip", [](k::In<std::uint16_t> from, k::U32 whole, k::U32 shift, k::InOut<uint32_t> to) {
                      const auto first = (threads - 1 - k::global_id().x) * whole;
                      const auto length = own_length(whole);
                      const auto last = first + length - 1;
                      for (auto j : k::range(length)) to[first + j] = k::cast<uint32_t>(from[last - shift - j]) + j;
                      for (auto j : k::range(length)) {
                        for (auto _ : k::when(j % 3 != 0)) to[last - j] *= k::cast<uint32_t>(from[first + j]);
                      }
                      for (auto j : k::range(length)) to[last - j] += to[first + j];
                    }};
  for (const auto& [shift, missing] : {std::pair(0U, 0U), {1, 0}, {0, pitch - 1}}) {
    expect_as_interpreted(client(), shift + missing != 0, [&](const Client& on) {
      auto to = on.zeros<uint32_t>(std::size_t{threads} * pitch);
      const auto from = scrambled<std::uint16_t>(on, threads * pitch + 2).slice(2, threads * pitch - missing);
      on.launch(flip, grid, from, pitch, shift, to);
      return to;
    });
  }
}

TEST_P(Conformance, ARowThatIsReadThroughAnotherViewSeesEachStore) {
  const Kernel twice{"twice", [](k::In<uint32_t> from, k::U32 whole, k::Out<uint32_t> to) {
                       const auto first = k::global_id().x * whole;
                       const auto count = whole - 2;
                       for (auto j : k::range(count))
                         to[first + j] = from[first + j] * 3 + k::cast<uint32_t>(to.size());
                       for (auto j : k::range(count)) to[first + j + 1] = from[first + j] * 3 + j;
                       k::Var<uint32_t> hash;
                       for (auto j : k::range(count)) {
                         hash = hash * 3 + from[first + j];
                         to[first + j] = from[first + j] + j;
                       }
                       to[first] = hash;
                     }};
  for (const std::size_t shift : {0, 1}) {
    expect_as_interpreted(client(), false, [&](const Client& on) {
      auto rows = scrambled<uint32_t>(on, threads * pitch);
      on.launch(twice, grid, rows, pitch, rows.slice(shift, rows.size() - shift));
      return rows;
    });
  }
}

TEST_P(Conformance, ThreadsFillTheirRowsWithWhatTheyCarry) {
  const Kernel fill{"fill", [](k::In<uint32_t> from, k::U32 whole, k::U32 ragged, k::Out<uint32_t> to) {
                      const auto t = k::global_id().x;
                      k::exit_if(t * ragged == 77);
                      const auto first = t * (whole + 1);
                      k::Var<uint32_t> hash = t;
                      for (auto j : k::range(t % 2 * ragged, whole - t % 3 * ragged)) {
                        hash = hash * 3 + from[first + j];
                        to[first + j] = hash;
                      }
                    }};
  struct Case {
    uint32_t whole = pitch;
    uint32_t ragged = 0;
    uint32_t missing = 0;
    bool overlaps = false;
  };
  // The last block is whole, so that its group can hold stores back up to the end of the buffer.
  constexpr uint32_t rows = 128;
  for (const Case each : {Case{},
                          {.whole = 7},
                          {.whole = 8},
                          {.whole = 23},
                          {.ragged = 7},
                          {.whole = 16, .missing = 2},
                          {.overlaps = true}}) {
    expect_as_interpreted(client(), each.missing != 0, [&](const Client& on) {
      const uint32_t count = rows * (each.whole + 1);
      auto to = scrambled<uint32_t>(on, count + 1);
      on.launch(fill, {.threads = rows, .block = 64}, each.overlaps ? to : scrambled<uint32_t>(on, count), each.whole,
                each.ragged, to.slice(1, count - each.missing));
      return to;
    });
  }
}

TEST_P(Conformance, RowsGoThroughSharedMemoryBetweenBarriers) {
  const Kernel pass{"pass", [](k::In<uint32_t> from, k::U32 whole, k::Out<uint32_t> to) {
                      k::Shared<uint32_t> rows(std::size_t{k::block_size()} * 37);
                      const auto t = k::thread_rank();
                      const auto first = k::global_id().x * whole;
                      const k::U32 own = from[first];
                      for (auto round : k::range(whole % 4 + 1)) {
                        for (auto j : k::range(whole)) rows[t * whole + j] = from[first + j] + round;
                        k::barrier();
                        for (auto j : k::range(whole))
                          to[first + j] = rows[(k::block_size() - 1 - t) * whole + j] * own;
                        k::barrier();
                      }
                    }};
  expect_as_interpreted(client(), false, [&](const Client& on) {
    auto to = on.zeros<uint32_t>(std::size_t{threads} * 37);
    on.launch(pass, grid, scrambled<uint32_t>(on, threads * 37), 37, to);
    return to;
  });
}

}  // namespace
}  // namespace anydev::testing
