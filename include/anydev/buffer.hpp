#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace anydev {

namespace detail {
class Allocation;
}

/// An array on a client's device. A copy is another handle to the same memory, which is freed with the last one.
/// A default-made buffer is empty and belongs to every client.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  Buffer() = default;
  Buffer(const Buffer&) = default;
  Buffer(Buffer&& other) noexcept : allocation_(std::move(other.allocation_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer other) noexcept {
    allocation_ = std::move(other.allocation_);
    size_ = other.size_;
    return *this;
  }

  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }

  const detail::Allocation* allocation() const { return allocation_.get(); }

 private:
  friend class Client;
  Buffer(std::shared_ptr<detail::Allocation> allocation, std::size_t size)
      : allocation_(std::move(allocation)), size_(size) {}

  std::shared_ptr<detail::Allocation> allocation_;
  std::size_t size_ = 0;
};

}  // namespace anydev
