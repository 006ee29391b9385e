#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <anydev/client.hpp>
#include <anydev/detail/element_types.hpp>
#include <anydev/tensor/shape.hpp>

namespace anydev {

/// A shape, strides and a dtype over a buffer, and the client that works on it. A copy is another handle to the same
/// memory, as every view is; `const` does not protect the elements. A shape that does not fit is `invalid_argument`.
class Tensor {
 public:
  // Making one. These are dense and row-major, unless strides are given.

  static Tensor zeros(const Client& client, const Shape& shape, DType dtype = DType::f32);
  /// With whatever this process last left in its memory.
  static Tensor uninitialized(const Client& client, const Shape& shape, DType dtype = DType::f32);
  /// `value` is converted as `k::cast` does.
  static Tensor full(const Client& client, const Shape& shape, double value, DType dtype = DType::f32);

  /// A copy of `data`: a vector, an array, a span or the like, whose type gives the dtype. The shape may have one -1.
  template <std::ranges::contiguous_range Range>
  static Tensor upload(const Client& client, const Range& data, const Shape& shape = {-1}) {
    return Tensor(client, client.upload(data), shape);
  }

  /// A copy of elements whose dtype is known only at run time, such as a file's. They need not be aligned.
  static Tensor upload(const Client& client, std::span<const std::byte> data, const Shape& shape, DType dtype);

  /// A view of all of a buffer. The shape may have one -1.
  template <class T>
  Tensor(const Client& client, const Buffer<T>& buffer, const Shape& shape)
      : Tensor(Tensor(client, buffer, Shape(buffer.size()), Shape(1)).reshape(shape)) {}

  /// A view with any strides, counted in elements, whose first element is `buffer[offset]`.
  template <class T>
  Tensor(const Client& client, const Buffer<T>& buffer, const Shape& shape, const Shape& strides,
         std::int64_t offset = 0)
      : Tensor(client, buffer.template as<std::byte>(), dtype_of<T>, shape, strides, offset) {}

  /// The same, for a dtype that is known only at run time.
  Tensor(const Client& client, Buffer<std::byte> memory, DType dtype, const Shape& shape, const Shape& strides,
         std::int64_t offset = 0);

  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) = default;
  ~Tensor() = default;
  /// Makes this a handle to the other's memory, and stores nothing.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & = default;

  /// `x[0] = y` would change only a handle that is about to go.
  template <class Source>
  void operator=(Source&&) && {  // NOLINT(misc-unconventional-assign-operator): it is there to be refused.
    static_assert(sizeof(Source) == 0, "= does not store into a view of a tensor: write x[i].assign(source)");
  }

  // What it is.

  const Client& client() const { return client_; }
  Device device() const { return client_.device(); }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  /// In elements. One may be zero or negative.
  const Shape& strides() const { return strides_; }
  std::size_t rank() const { return shape_.size(); }
  /// The count of elements; 1 for rank 0.
  std::int64_t size() const;
  std::int64_t size(int axis) const;
  bool empty() const { return size() == 0; }
  /// Whether it is dense and row-major.
  bool is_contiguous() const;
  /// False for a broadcast view, whose elements share memory, and for a view of what `read_only` gave.
  bool is_writable() const;

  // Views. Nothing is copied.

  /// Elements `first`, `first + step`, ... before `end` along one axis. A negative bound counts from the axis's end,
  /// and none means as far as it goes; unlike Python's, a bound outside the axis is an error. `step` may be negative.
  Tensor slice(int axis, std::optional<std::int64_t> first, std::optional<std::int64_t> end = {},
               std::int64_t step = 1) const;
  /// One index of an axis, which is dropped.
  Tensor select(int axis, std::int64_t index) const;
  Tensor operator[](std::int64_t index) const { return select(0, index); }
  /// Axis n of the result is axis `order[n]`.
  Tensor permute(const Axes& order) const;
  Tensor transpose(int first = -2, int second = -1) const;
  /// Repeats axes of size 1, and adds axes in front, by NumPy's rule.
  Tensor broadcast(const Shape& shape) const;
  Tensor read_only() const;
  /// The same elements in row-major order; one size may be -1. If no strides can give that, the result is a copy,
  /// which is read-only so that a store meant for this tensor cannot be lost.
  Tensor reshape(const Shape& shape) const;

  // Copies. All but `clone` give this same tensor if it is already as asked, and otherwise a contiguous one.

  /// A contiguous copy, which can be written to.
  Tensor clone() const;
  Tensor contiguous() const;
  /// Converts as `k::cast` does.
  Tensor to(DType dtype) const;
  Tensor to(Device device) const;
  /// On another stream of the same client nothing is copied, and that stream's later work comes after this one's.
  Tensor to(const Client& client) const;

  /// Overwrites the elements with `source`'s, which is broadcast and converted, may overlap, and may be on any device.
  void assign(const Tensor& source) const;

  // The elements.

  /// Waits, then gives the elements in row-major order, converted to `T`.
  template <class T>
  std::vector<T> download() const {
    return client_.download(to(dtype_of<T>).contiguous().template buffer<T>());
  }

  /// The same, for a tensor of one element.
  template <class T>
  T item() const {
    return only_element().download<T>()[0];
  }

  /// The memory of a contiguous tensor of that type.
  template <class T>
  Buffer<T> buffer() const {
    return dense_memory(dtype_of<T>).template as<T>();
  }

  /// The memory from its lowest element to its highest, and the place there of the first one, in elements.
  const Buffer<std::byte>& memory() const { return memory_; }
  std::int64_t offset() const { return offset_; }

 private:
  struct Dense {};

  Tensor(Dense, const Client& client, const Shape& shape, DType dtype, bool zeroed);
  /// Checks the layout, and cuts the memory down to what it reaches.
  void fit_memory();
  Tensor view(const Shape& shape, const Shape& strides, std::int64_t shift = 0) const;
  Tensor only_element() const;
  const Buffer<std::byte>& dense_memory(DType wanted) const;

  Client client_;
  Buffer<std::byte> memory_;
  Shape shape_;
  Shape strides_;
  std::int64_t offset_ = 0;
  DType dtype_;
  bool read_only_ = false;
};

/// The elements as nested lists, with the middle of a large tensor left out; then the shape, dtype and device.
std::string to_string(const Tensor& tensor);
std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

}  // namespace anydev
