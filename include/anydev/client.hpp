#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include <anydev/buffer.hpp>
#include <anydev/device.hpp>
#include <anydev/kernel.hpp>
#include <anydev/launch.hpp>
#include <anydev/properties.hpp>

namespace anydev {

namespace detail {
class ClientState;
}

/// The way to one device's memory and to running kernels on it. A copy is another handle to the same client, and any
/// thread may use it. Work runs in the order in which it was given. Failures are thrown as `Error`.
class Client {
 public:
  Device device() const;
  const Properties& properties() const;

  /// A buffer of `count` zeros.
  template <class T>
  Buffer<T> zeros(std::size_t count) const {
    return Buffer<T>(allocate(count, sizeof(T), nullptr), count);
  }

  /// A new buffer with a copy of `data`: a vector, an array, a span or the like.
  template <std::ranges::contiguous_range Range>
  auto upload(const Range& data) const {
    using T = std::ranges::range_value_t<Range>;
    const std::size_t count = std::ranges::size(data);
    return Buffer<T>(allocate(count, sizeof(T), std::ranges::data(data)), count);
  }

  /// Overwrites a buffer with `data`, which has the same size.
  template <class T>
  void upload(std::span<const std::type_identity_t<T>> data, const Buffer<T>& buffer) const {
    write(buffer.allocation(), std::as_bytes(data));
  }

  /// Waits, then gives the buffer's contents.
  template <class T>
  std::vector<T> download(const Buffer<T>& buffer) const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<std::uint8_t> bytes(buffer.size());
      read(buffer.allocation(), std::as_writable_bytes(std::span(bytes)));
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> data(buffer.size());
      download(buffer, data);
      return data;
    }
  }

  /// Waits, then copies the buffer into `data`, which has the same size.
  template <class T>
  void download(const Buffer<T>& buffer, std::span<std::type_identity_t<T>> data) const {
    read(buffer.allocation(), std::as_writable_bytes(data));
  }

  /// Runs a kernel, compiling it first if this block shape and configuration are new. It may return before the kernel
  /// is done. Arguments are checked against the kernel's parameters at compile time, and an integer's range here.
  template <class Signature, class... Argument>
  void launch(const Kernel<Signature>& kernel, const Launch& launch, const Argument&... arguments) const {
    typename Kernel<Signature>::Arguments packed(arguments...);
    launch_packed(kernel.definition(), launch, packed.view());
  }

  /// Waits for all work given so far. Throws `kernel_fault`, once, if a kernel made an access out of range.
  void wait() const;

  /// What the same `launch` would run. It runs nothing, so buffers may be empty.
  template <class Signature, class... Argument>
  Listing inspect(const Kernel<Signature>& kernel, const Launch& launch, const Argument&... arguments) const {
    typename Kernel<Signature>::Arguments packed(arguments...);
    return inspect_packed(kernel.definition(), launch, packed.view());
  }

  bool operator==(const Client&) const = default;

  explicit Client(std::shared_ptr<detail::ClientState> state) : state_(std::move(state)) {}
  // Moving copies, so that no client is ever empty.
  Client(const Client&) = default;
  Client& operator=(const Client&) = default;

 private:
  std::shared_ptr<detail::Allocation> allocate(std::size_t count, std::size_t element_size, const void* data) const;
  void write(const detail::Allocation* allocation, std::span<const std::byte> data) const;
  void read(const detail::Allocation* allocation, std::span<std::byte> data) const;
  void launch_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                     const detail::Arguments& arguments) const;
  Listing inspect_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                         const detail::Arguments& arguments) const;

  std::shared_ptr<detail::ClientState> state_;
};

/// Selects a device and opens it, moving on to the request's next candidate if one fails to open.
Client open(const Request& request = "auto");

/// The device's shared client, opened on first use.
Client client(Device device);

/// Waits for all the work of the device's shared client.
void synchronize(Device device);

/// A new client that runs kernels one thread at a time, unoptimised and with the C library's maths. It is slow, and
/// defines what every device must compute. It also reports threads that disagree about a barrier or a warp operation.
Client interpreter();

}  // namespace anydev
