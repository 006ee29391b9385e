#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>  // It has the concepts of <ranges>, which is slow to compile.
#include <vector>

#include <anydev/buffer.hpp>
#include <anydev/device.hpp>
#include <anydev/event.hpp>
#include <anydev/kernel.hpp>
#include <anydev/launch.hpp>
#include <anydev/properties.hpp>

namespace anydev {

namespace detail {
class Stream;
}

/// The way to one device's memory and to running kernels on it, through one stream: work runs in the order in which it
/// was given, and a call may return before its work is done. A copy is another handle to the same stream, and any
/// thread may use it. Failures are thrown as `Error`, or as `std::bad_alloc` if the host's heap runs out. In a forked
/// child the CPU's client goes on working, and a GPU's throws `forked_after_init`.
class Client {
 public:
  Device device() const;
  /// The device's limits and features.
  const Properties& properties() const;

  // Buffers. One that is larger than `max_buffer_bytes`, or that the device has no room for, is `out_of_memory`.

  /// A buffer of `count` zeros.
  template <class T>
  Buffer<T> zeros(std::size_t count) const {
    return Buffer<T>(allocate(count, sizeof(T), true), count);
  }

  /// A buffer with whatever this process last left in its memory, for a kernel that writes all of it.
  template <class T>
  Buffer<T> uninitialized(std::size_t count) const {
    return Buffer<T>(allocate(count, sizeof(T), false), count);
  }

  /// A new buffer with a copy of `data`: a vector, an array, a span or the like.
  template <std::ranges::contiguous_range Range>
  auto upload(const Range& data) const {
    auto buffer = uninitialized<std::ranges::range_value_t<Range>>(std::ranges::size(data));
    upload(data, buffer);
    return buffer;
  }

  /// Overwrites a buffer with `data`, which has the same size, and may be changed as soon as this returns.
  template <class T>
  void upload(std::span<const std::type_identity_t<T>> data, const Buffer<T>& buffer) const {
    write(std::as_bytes(data), buffer.bytes());
  }

  /// Waits, then gives the buffer's contents.
  template <class T>
  std::vector<T> download(const Buffer<T>& buffer) const {
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<std::uint8_t> bytes(buffer.size());
      read(buffer.bytes(), std::as_writable_bytes(std::span(bytes)));
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> data;
      data.reserve(buffer.size());
      detail::expect_to_fill(data.data(), buffer.size_bytes());
      data.resize(buffer.size());
      download(buffer, data);
      return data;
    }
  }

  /// Waits, then copies the buffer into `data`, which has the same size.
  template <class T>
  void download(const Buffer<T>& buffer, std::span<std::type_identity_t<T>> data) const {
    read(buffer.bytes(), std::as_writable_bytes(data));
  }

  /// Sets every element to `value`.
  template <class T>
  void fill(const Buffer<T>& buffer, const std::type_identity_t<T>& value) const {
    fill_bytes(buffer.bytes(), std::as_bytes(std::span(&value, 1)));
  }

  /// The two have the same size, and may overlap. `from` may be on any device; if on another, this first waits for all
  /// that device's streams.
  template <class T>
  void copy(const Buffer<T>& from, const Buffer<T>& to) const {
    copy_bytes(from.bytes(), to.bytes());
  }

  /// A buffer over another library's memory on this device, without a copy. `owner` is let go once the last handle has
  /// gone and the work on it is done; or at once, if all that work is on a stream from `on_stream`, since a library
  /// that has streams orders the reuse of its memory on them.
  template <class T>
  Buffer<T> adopt(NativeMemory memory, std::size_t count, std::shared_ptr<void> owner = {}) const {
    return Buffer<T>(adopt_bytes(memory, count, sizeof(T), std::move(owner)), count);
  }

  // Kernels.

  /// Runs a kernel, compiling it first if this block shape and configuration are new. Arguments are checked against the
  /// kernel's parameters at compile time, and an integer's range here.
  template <class Signature, class... Argument>
  void launch(const Kernel<Signature>& kernel, const Launch& launch, const Argument&... arguments) const {
    typename Kernel<Signature>::Arguments packed(arguments...);
    launch_packed(kernel.definition(), launch, packed.view());
  }

  /// What the same `launch` would run. It runs nothing, so buffers may be empty.
  template <class Signature, class... Argument>
  Listing inspect(const Kernel<Signature>& kernel, const Launch& launch, const Argument&... arguments) const {
    typename Kernel<Signature>::Arguments packed(arguments...);
    return inspect_packed(kernel.definition(), launch, packed.view());
  }

  /// Calls `work`, waits, and gives the time of each kernel that this thread launched on this stream meanwhile.
  std::vector<KernelTime> profile(const std::function<void()>& work) const;

  // Order.

  /// Waits for the stream's work. Throws `kernel_fault`, once, if one of its kernels made an access out of range.
  void wait() const;

  /// A client with the same device, buffers and compiled kernels, whose work may overlap this one's. Before a stream
  /// uses a buffer that another has work on, order the two with `mark` and `wait_for`.
  Client new_stream() const;
  /// The same, but its work goes to another library's stream, such as PyTorch's current one, which must outlive it.
  /// Only `queue` is read; on CUDA and HIP, null is the default stream. Keep it: letting go of any stream waits for its
  /// work.
  Client on_stream(NativeStream stream) const;
  /// An event that is done once all this stream's work so far is.
  Event mark() const;
  /// This stream's later work starts after the event. The host blocks only if the event is another device's.
  void wait_for(const Event& event) const;
  /// The runtime's own handles. Work that is then put on them runs after this stream's so far.
  NativeStream native() const;

  // The device's memory pool.

  MemoryStats memory_stats() const;
  /// Past this many bytes in use, allocating is `out_of_memory`; the cache gives way first. By default there is no cap.
  void set_memory_cap(std::optional<std::uint64_t> bytes) const;
  /// Gives the cached memory back to the device.
  void trim() const;

  /// Whether the two are handles to one stream.
  bool operator==(const Client&) const = default;
  // Moving copies, so that no client is ever empty.
  Client(const Client&) = default;
  Client& operator=(const Client&) = default;

  // For the library's own use.

  explicit Client(std::shared_ptr<detail::Stream> stream) : stream_(std::move(stream)) {}
  detail::Stream& stream() const { return *stream_; }
  void launch_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                     const detail::Arguments& arguments) const;

 private:
  detail::Share allocate(std::size_t count, std::size_t element_size, bool zeroed) const;
  detail::Share adopt_bytes(NativeMemory memory, std::size_t count, std::size_t element_size,
                            std::shared_ptr<void> owner) const;
  void write(std::span<const std::byte> data, const detail::Bytes& to) const;
  void read(const detail::Bytes& from, std::span<std::byte> data) const;
  void fill_bytes(const detail::Bytes& to, std::span<const std::byte> element) const;
  void copy_bytes(const detail::Bytes& from, const detail::Bytes& to) const;
  Listing inspect_packed(const detail::KernelDefinition& kernel, const Launch& launch,
                         const detail::Arguments& arguments) const;

  std::shared_ptr<detail::Stream> stream_;
};

/// Selects a device and opens it, moving on to the request's next candidate if one fails to open.
Client open(const Request& request = "auto");

/// What `open_placed` gives.
struct Opened {
  Client client;
  /// Of the device that did open: its dtype, the reasons and the notes.
  Placement placement;
};

/// The same, for a caller that wants to know what was chosen: `auto [client, placement] = open_placed(request);`.
Opened open_placed(const Request& request = "auto");

/// The device's shared client: opened on first use, and again after `device_lost` where the driver allows.
Client client(Device device);

/// Waits for every stream of the device's shared client.
void synchronize(Device device);

/// A new client that runs kernels one thread at a time, unoptimised and with the C library's maths. It is slow, and
/// defines what every device must compute. It also reports threads that disagree about a barrier or a warp operation.
Client interpreter();

/// An interpreter that also throws `kernel_fault` for a data race, a read of unset shared memory, and work that is not
/// ordered after another stream's. With `ANYDEV_CHECK=1`, every client that the program opens is one.
Client checker();

}  // namespace anydev
