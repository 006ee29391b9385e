#pragma once

// Lets a job launch anydev's kernels, which are typed, by name.

#include <any>
#include <bit>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include <anydev/anydev.hpp>

#include "sides/job.hpp"

namespace bench {

/// A job's arrays on a device. Each takes its element type from the first kernel that uses it.
class DeviceArrays {
 public:
  DeviceArrays(const anydev::Client& client, const Job& job) : client(client), job(job), buffers_(job.arrays.size()) {}

  template <class T>
  anydev::Buffer<T> get(std::uint32_t index) {
    if (!buffers_.at(index).has_value()) {
      const Array& array = job.arrays[index];
      const std::size_t count = array.size_bytes / sizeof(T);
      const auto buffer = array.data.empty()
                              ? client.zeros<T>(count)
                              : client.upload(std::span(reinterpret_cast<const T*>(array.data.data()), count));
      buffers_[index] = buffer;
      if (index == job.result) {
        read_result = [client = client, buffer](std::span<std::byte> bytes) {
          client.download(buffer, std::span(reinterpret_cast<T*>(bytes.data()), buffer.size()));
        };
      }
    }
    return std::any_cast<anydev::Buffer<T>>(buffers_[index]);
  }

  const anydev::Client& client;
  const Job& job;
  std::function<void(std::span<std::byte>)> read_result;

 private:
  std::vector<std::any> buffers_;
};

/// A step with its arguments found, so that no look-up is timed.
struct BoundStep {
  std::string kernel;
  std::function<void()> launch;
  std::function<anydev::Listing()> inspect;
};

std::map<std::string, std::function<BoundStep(DeviceArrays&, const Step&)>>& kernels_by_name();

template <class T, bool Readable, bool Writable>
auto argument(std::type_identity<anydev::lang::BufferView<T, Readable, Writable>>, DeviceArrays& arrays,
              const Step& step, std::size_t position) {
  return arrays.get<T>(step.buffers.at(position));
}

template <class T>
T argument(std::type_identity<anydev::lang::Value<T>>, DeviceArrays&, const Step& step, std::size_t position) {
  return std::bit_cast<T>(step.scalars.at(position - step.buffers.size()));
}

/// `const Offer offer{Kernel{"saxpy", saxpy}};` at namespace scope lets jobs name those kernels.
class Offer {
 public:
  explicit Offer(const auto&... kernels) { (add(kernels), ...); }

 private:
  template <class... P>
  static void add(const anydev::Kernel<void(P...)>& kernel) {
    kernels_by_name()[kernel.name()] = [kernel](DeviceArrays& arrays, const Step& step) {
      const anydev::Client client = arrays.client;
      const anydev::Launch grid{.blocks = {step.blocks[0], step.blocks[1]},
                                .block = {arrays.job.block[0], arrays.job.block[1]}};
      const auto bind = [&](const auto&... arguments) {
        return BoundStep{kernel.name(), [=, &kernel] { client.launch(kernel, grid, arguments...); },
                         [=, &kernel] { return client.inspect(kernel, grid, arguments...); }};
      };
      return [&]<std::size_t... Position>(std::index_sequence<Position...>) {
        return bind(argument(std::type_identity<P>(), arrays, step, Position)...);
      }(std::index_sequence_for<P...>());
    };
  }
};

}  // namespace bench
