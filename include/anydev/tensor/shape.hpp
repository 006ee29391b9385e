#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <anydev/device/value.hpp>

namespace anydev {

/// A number for each axis of a tensor: `{2, 3}`, `{}` for rank 0, or a vector or span of integers. More than
/// `most_tensor_axes` numbers are `invalid_argument`.
class Shape {
 public:
  Shape() = default;

  /// Not from a `bool`, which would be some flag in the wrong place.
  template <std::integral... Number>
    requires(!std::same_as<Number, bool> && ...)
  Shape(Number... numbers) {
    (push_back(static_cast<std::int64_t>(numbers)), ...);
  }

  template <std::ranges::input_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  Shape(const Range& numbers) {
    for (const auto number : numbers) push_back(static_cast<std::int64_t>(number));
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const std::int64_t* begin() const { return numbers_.data(); }
  const std::int64_t* end() const { return numbers_.data() + size_; }
  /// -1 is the last. An axis that is not there is `invalid_argument`.
  std::int64_t operator[](std::integral auto axis) const { return numbers_[place_of(static_cast<std::int64_t>(axis))]; }
  std::int64_t& operator[](std::integral auto axis) { return numbers_[place_of(static_cast<std::int64_t>(axis))]; }

  /// An axis's number, counted from the front.
  std::size_t place_of(std::int64_t axis) const {
    const std::size_t place = static_cast<std::size_t>(axis) + (axis < 0 ? size_ : 0);
    if (place >= size_) throw_no_axis(axis);
    return place;
  }

  void push_back(std::int64_t number) {
    if (size_ == most_tensor_axes) throw_too_many();
    numbers_[size_++] = number;
  }

  bool operator==(const Shape& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

 private:
  [[noreturn]] static void throw_too_many();
  [[noreturn]] void throw_no_axis(std::int64_t axis) const;

  std::array<std::int64_t, most_tensor_axes> numbers_{};
  std::size_t size_ = 0;
};

/// Axes by number. Here and wherever an axis is named, -1 is the last.
using Axes = Shape;

/// As in "[2, 3]".
std::string to_string(const Shape& shape);

}  // namespace anydev
