#pragma once

#include "conformance/each_thread.hpp"

namespace anydev::testing {

template <class T>
Buffer<T> scrambled(const Client& client, std::uint32_t count) {
  const auto words = tabulate(count * sizeof(T) / 4 + 1, [](std::uint32_t i) { return (i + 1) * 0x9E3779B1U; });
  return client.upload(std::span(reinterpret_cast<const T*>(words.data()), count));
}

/// `run` launches on the client that it is given, and returns the buffer to compare.
void expect_as_interpreted(const Client& client, bool faults, auto run) {
  const auto outcome = [&](const Client& on) {
    const auto buffer = run(on);
    try {
      on.wait();
    } catch (const Error& error) {
      return std::pair(on.download(buffer), error.reason() == Reason::kernel_fault);
    }
    return std::pair(on.download(buffer), false);
  };
  const auto expected = outcome(interpreter());
  EXPECT_EQ(expected.second, faults);
  EXPECT_EQ(outcome(client), expected);
}

}  // namespace anydev::testing
