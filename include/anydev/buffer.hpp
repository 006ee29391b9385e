#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <anydev/native.hpp>

namespace anydev {
namespace detail {

class Allocation;

/// A share in an allocation, which counts its own. A `std::shared_ptr` would nearly double the cost of a pool hit.
class Share {
 public:
  Share() = default;
  /// Of a new allocation, which no other thread knows.
  explicit Share(std::unique_ptr<Allocation> made) noexcept;
  /// Of one that has a share already.
  explicit Share(Allocation* shared) noexcept;
  Share(const Share& other) noexcept : Share(other.allocation_) {}
  Share(Share&& other) noexcept : allocation_(std::exchange(other.allocation_, nullptr)) {}
  Share& operator=(Share other) noexcept {
    std::swap(allocation_, other.allocation_);
    return *this;
  }
  ~Share() {
    if (allocation_ != nullptr) drop();
  }

  Allocation* get() const { return allocation_; }
  Allocation* operator->() const { return allocation_; }

 private:
  void drop() noexcept;

  Allocation* allocation_ = nullptr;
};

/// A buffer without its element type. An empty one may have no allocation.
struct Bytes {
  Allocation* allocation = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
};

NativeMemory native_memory(const Bytes& bytes);
[[noreturn]] void throw_bad_slice(std::size_t first, std::size_t count, std::size_t size);
void require_whole_elements(const Bytes& bytes, std::size_t element_size);
/// Of new host memory, which otherwise takes far longer to map page by page than to fill.
void expect_to_fill(void* memory, std::size_t bytes) noexcept;

}  // namespace detail

/// An array on a client's device. A copy is another handle to the same memory, which is freed with the last one, also
/// while work on it is queued. A default-made buffer is empty and belongs to every client.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  Buffer() = default;
  Buffer(const Buffer&) = default;
  Buffer(Buffer&& other) noexcept
      : allocation_(std::move(other.allocation_)),
        first_(std::exchange(other.first_, 0)),
        size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer other) noexcept {
    allocation_ = std::move(other.allocation_);
    first_ = other.first_;
    size_ = other.size_;
    return *this;
  }

  /// In elements.
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }

  /// A view of `count` elements from `first`. Kernels are checked against the view's bounds.
  Buffer slice(std::size_t first, std::size_t count) const {
    if (first > size_ || count > size_ - first) detail::throw_bad_slice(first, count, size_);
    return Buffer(allocation_, count, first_ + first);
  }

  /// The same memory as elements of another type. Its start and size must be multiples of theirs.
  template <class Other>
  Buffer<Other> as() const {
    if constexpr (sizeof(Other) > 1) detail::require_whole_elements(bytes(), sizeof(Other));
    return Buffer<Other>(allocation_, size_bytes() / sizeof(Other), first_ * sizeof(T) / sizeof(Other));
  }

  /// Valid while the buffer lives. Order its use with `Client::wait` or on `Client::native`. A new `uninitialized`
  /// buffer needs no ordering: this waits for any earlier buffer's work on its memory.
  NativeMemory native() const { return detail::native_memory(bytes()); }

  /// For the library's own use.
  detail::Bytes bytes() const { return {allocation_.get(), first_ * sizeof(T), size_bytes()}; }

 private:
  friend class Client;
  template <class>
  friend class Buffer;
  Buffer(detail::Share allocation, std::size_t size, std::size_t first = 0)
      : allocation_(std::move(allocation)), first_(first), size_(size) {}

  detail::Share allocation_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

}  // namespace anydev
