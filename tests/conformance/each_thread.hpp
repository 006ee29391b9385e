#pragma once

#include <cstdint>
#include <vector>

#include "conformance/subjects.hpp"

namespace anydev::testing {

/// What `Body`, a lambda that captures nothing, gives in each thread for that thread's number. Zero where it exits.
template <class Body>
auto in_each_thread(const Client& client, std::uint32_t blocks, std::uint32_t block, Body, KernelOptions options = {}) {
  using T = std::invoke_result_t<Body, k::U32>::AnydevType;
  const Kernel kernel{"each_thread",
                      [](k::Out<T> results) {
                        const k::U32 i = k::global_id().x;
                        results[i] = Body()(i);
                      },
                      options};
  const Buffer<T> results = client.zeros<T>(std::size_t{blocks} * block);
  client.launch(kernel, {.blocks = blocks, .block = block}, results);
  return client.download(results);
}

/// `function(0)`, `function(1)`, ...
auto tabulate(std::uint32_t count, auto function) {
  std::vector<std::decay_t<decltype(function(count))>> values;
  values.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) values.push_back(function(i));
  return values;
}

}  // namespace anydev::testing
