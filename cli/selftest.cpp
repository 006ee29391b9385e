// anydev-selftest DEVICE: runs a kernel with a known answer, for `anydev doctor`. It is a program of its own so that
// the command need not link the compiler, and survives a driver that crashes.

#include "selftest.hpp"

#include <iostream>
#include <numeric>

#include <anydev/anydev.hpp>

namespace {

namespace k = anydev::lang;

constexpr std::uint32_t count = 1000;

// Uses what is most often broken: shared memory, a barrier, a warp operation, an atomic and a 16-bit float.
void weighted_sum(k::In<std::uint32_t> numbers, k::InOut<std::uint32_t> total) {
  k::Shared<anydev::Half> mirror(k::block_size());
  const auto i = k::global_id().x;
  k::Var<std::uint32_t> own;
  for (auto _ : k::when(i < numbers.size())) own = numbers[i];
  mirror[k::block_size() - 1 - k::thread_rank()] = k::cast<anydev::Half>(own);
  k::barrier();
  const auto sum = k::warp_sum(k::cast<std::uint32_t>(mirror[k::thread_rank()]) * k::thread_rank());
  for (auto _ : k::when(k::lane_id() == 0)) k::atomic_add(total[0], sum);
}

int run(const char* device) {
  constexpr std::uint32_t block = 64;
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::uint32_t expected = 0;
  for (const std::uint32_t i : numbers) expected += i * (block - 1 - i % block);

  const anydev::Client client = anydev::open(device);
  const auto total = client.zeros<std::uint32_t>(1);
  client.launch(anydev::Kernel{"self-test", weighted_sum}, {.threads = count, .block = block}, client.upload(numbers),
                total);
  if (const std::uint32_t found = client.download(total)[0]; found != expected) {
    std::cout << "a kernel gave " << found << " in place of " << expected << '\n';
    return anydev::cli::self_test_failed;
  }
  std::cout << "a kernel for " << client.properties().target << " gave the known answer\n";
  return anydev::cli::self_test_passed;
}

}  // namespace

int main(int count_of_arguments, char** arguments) {
  try {
    return run(count_of_arguments > 1 ? arguments[1] : "auto");
  } catch (const anydev::Error& error) {
    // A route that offers no compute, as GL on some cards, is no fault of the hardware.
    const bool unsupported =
        error.reason() == anydev::Reason::not_linked || error.reason() == anydev::Reason::missing_feature;
    std::cout << error.what() << '\n';
    return unsupported ? anydev::cli::self_test_unsupported : anydev::cli::self_test_failed;
  }
}
