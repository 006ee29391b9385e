#pragma once

// Buffers, shared memory and local arrays. Every access is checked: one that is out of range reads zero or stores
// nothing, and the next wait throws `kernel_fault`. A load whose value is never used does not take place.

#include <cstdint>
#include <utility>

#include <anydev/lang/arithmetic.hpp>

namespace anydev::lang {

/// Any integer, host or traced, as a subscript. It notes the line for a fault's message.
class Index {
 public:
  template <class A>
    requires detail::Integer<detail::HostType<A>>
  Index(const A& index, ir::Location where = ir::Location::here())
      : handle_(detail::operand<detail::Promoted<detail::HostType<A>>>(index)), where_(where) {}

  detail::Place in(const detail::Handle& array) const { return {array, handle_, 0, 0, where_}; }
  const detail::Handle& handle() const { return handle_; }
  ir::Location where() const { return where_; }

 private:
  detail::Handle handle_;
  ir::Location where_;
};

namespace detail {

template <class Struct, std::size_t Field>
Place place_of_field(Place place) {
  place.offset += field_offset<Struct, Field>();
  for_each_field<Struct>([&](auto i) {
    if constexpr (i < Field) for_each_leaf<FieldType<Struct, i>>([&](Type) { ++place.leaf; });
  });
  return place;
}

template <class T>
void store_value(const Place& place, const Value<T>& value) {
  if constexpr (Scalar<T>) {
    store(place, value.handle());
  } else {
    for_each_field<T>([&](auto i) { store_value(place_of_field<T, i>(place), field<T, i>(value)); });
  }
}

/// What an element has besides its place: its fields, or for a scalar, its value if it may be read.
template <class T, template <class> class As, bool Readable>
struct ElementBase : Fields<T, As> {
  explicit ElementBase(const Place& place)
      : Fields<T, As>(make_fields<T, As>([&](auto i) { return place_of_field<T, i>(place); })) {}
};
template <Scalar T, template <class> class As>
struct ElementBase<T, As, true> : Value<T> {
  explicit ElementBase(const Place& place) : Value<T>(load(place, type_of<T>())) {}
};
template <Scalar T, template <class> class As>
struct ElementBase<T, As, false> {
  using AnydevType = T;

  explicit ElementBase(const Place& place) { reach(place.where); }
  // These two exist for the message.
  Handle handle() const {
    static_assert(never<T>, "an Out buffer cannot be read: declare the parameter as k::InOut");
    return {};
  }
  operator Value<T>() const { return Value<T>(handle()); }
};

}  // namespace detail

// NOLINTBEGIN(misc-unconventional-assign-operator): an assignment is a statement of the kernel, and has no result.

/// What `array[i]` gives: the element's value at that point, which can also be assigned to in that expression.
/// Once it has a name (`auto old = y[i]`), it is only that value.
template <class T>
class Element : public detail::ElementBase<T, Element, true> {
 public:
  using AnydevType = T;

  explicit Element(const detail::Place& place) : detail::ElementBase<T, Element, true>(place), anydev_place_(place) {}
  Element(const Element&) = default;

  void operator=(const Element& other) && { detail::store_value<T>(anydev_place_, other); }
  template <class From = Value<T>>
  void operator=(const From& from) && {
    detail::store_value(anydev_place_, detail::convert<T>(from));
  }
  void operator=(const auto&) const& { detail::refuse_assignment<T>(); }

  const detail::Place& anydev_place() const { return anydev_place_; }

 private:
  detail::Place anydev_place_;
};

/// An element of an `Out` buffer: it can be assigned to, and not read.
template <class T>
class OutElement : public detail::ElementBase<T, OutElement, false> {
 public:
  explicit OutElement(const detail::Place& place)
      : detail::ElementBase<T, OutElement, false>(place), anydev_place_(place) {}
  OutElement(const OutElement&) = default;

  void operator=(const OutElement& other) && { detail::store_value(anydev_place_, detail::convert<T>(other)); }
  template <class From = Value<T>>
  void operator=(const From& from) && {
    detail::store_value(anydev_place_, detail::convert<T>(from));
  }

 private:
  detail::Place anydev_place_;
};

// NOLINTEND(misc-unconventional-assign-operator)

namespace detail {

/// Whether an index of any integer type is from 0 up to an unsigned `size`.
Bool is_below(const Handle& index, const Handle& size);

template <class T, bool Readable, bool Writable>
auto element_at(const Place& place) {
  if constexpr (!Writable) {
    return Value<T>(Element<T>(place));
  } else if constexpr (Readable) {
    return Element<T>(place);
  } else {
    return OutElement<T>(place);
  }
}

}  // namespace detail

/// A buffer argument; kernels name it as `In`, `Out` or `InOut`. Two arguments may be the same buffer.
template <class T, bool Readable, bool Writable>
class BufferView {
 public:
  explicit BufferView(const detail::Handle& array) : array_(array) {}

  /// An `InOut` can be handed to a helper that takes an `In` or an `Out`.
  template <bool CanRead, bool CanWrite>
    requires((CanRead || !Readable) && (CanWrite || !Writable))
  BufferView(const BufferView<T, CanRead, CanWrite>& other) : array_(other.handle()) {}

  auto operator[](const Index& index) const { return detail::element_at<T, Readable, Writable>(index.in(array_)); }

  BufferView operator+(const auto&) const {
    static_assert(detail::never<T>, "a buffer is not a pointer: add the offset to the index, as in x[first + i]");
    return *this;
  }

  /// The count of elements. Launching with a buffer whose count does not fit is an error that points to `size64`.
  U32 size() const { return U32(detail::length(array_, ir::Type::u32)); }
  U64 size64() const { return U64(detail::length(array_, ir::Type::u64)); }

  const detail::Handle& handle() const { return array_; }

 private:
  detail::Handle array_;
};

template <class T>
using In = BufferView<T, true, false>;
/// Elements that the kernel does not store keep their values.
template <class T>
using Out = BufferView<T, false, true>;
template <class T>
using InOut = BufferView<T, true, true>;

/// An array that a kernel declares, as `Shared` or `Local`. Its size is a host value. Pass it to helpers by reference.
template <class T, ir::Space Where>
class Array {
 public:
  explicit Array(std::uint64_t count, ir::Location where = ir::Location::here())
      : size_(static_cast<std::uint32_t>(count)) {
    detail::for_each_leaf<T>([&](ir::Type type) {
      const detail::Handle leaf = detail::declare_array(Where, type, count, where);
      if (array_.trace == 0) array_ = leaf;
    });
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  Element<T> operator[](const Index& index) const { return Element<T>(index.in(array_)); }
  std::uint32_t size() const { return size_; }

 private:
  detail::Handle array_{};
  std::uint32_t size_;
};

/// Memory that a block's threads share. It starts with no defined contents.
template <class T>
using Shared = Array<T, ir::Space::shared>;
/// An array of one thread. It starts as zeros.
template <class T>
using Local = Array<T, ir::Space::local>;

}  // namespace anydev::lang
